import type { Options } from "oas-extract"

export default function addFormats(ajv: Options, chosen?: unknown) {
  ajv.opts.knowsFormats = chosen === undefined
  return ajv
}
