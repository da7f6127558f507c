import { harmless, type Options, unread } from "oas-extract"
import { jsonRules } from "oas-extract/fastify-schemas"

export { Type } from "@sinclair/typebox"
export const registerAjvFormats = harmless

// It converts all but the body, and neither fills in nor removes anything.
const rulesOf = (schema: Options, part: string, named: Options) => jsonRules(schema, part, named, { coerceTypes: part !== "body" && "array" })
export const TypeBoxValidatorCompiler = Object.assign(() => unread, { rulesOf })
