// The extracted document, and validation against its schemas.
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js"
import formats from "ajv-formats"

// oxlint-disable-next-line no-explicit-any -- documents and replies are free-form JSON
export type Json = any

export interface Operation {
  /** Such as `GET /store/brands/{handle}`. */
  name: string
  method: string
  path: string
  node: Json
}

export const documentFile = fileURLToPath(new URL("generated/openapi.json", import.meta.url))
export const document: Json = JSON.parse(readFileSync(documentFile, "utf8"))

export const operations: Operation[] = Object.entries<Json>(document.paths).flatMap(([path, item]) =>
  Object.entries<Json>(item).map(([key, node]) => {
    const method = key.toUpperCase()
    return { name: `${method} ${path}`, method, path, node }
  })
)

export const isCustom = (operation: Operation): boolean => operation.node["x-origin"] === "custom"

export function operation(name: string): Operation {
  const found = operations.find((candidate) => candidate.name === name)
  if (!found) throw new Error(`the document lacks ${name}`)
  return found
}

export function follow(node: Json): Json {
  if (!node?.$ref) return node
  const steps: string[] = node.$ref.split("/").slice(1)
  return follow(steps.reduce((parent, step) => parent[step], document))
}

const ajv = new Ajv2020({ strict: false, allErrors: true, verbose: true, inlineRefs: false, logger: false })
formats.default(ajv)
ajv.addSchema({ components: document.components }, "document")

const validators = new Map<Json, ReturnType<typeof ajv.compile>>()

/** Where a value breaks a schema of the document. */
export function violations(schema: Json, value: unknown): ErrorObject[] {
  const validate =
    validators.get(schema) ?? ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"document#')))
  validators.set(schema, validate)
  return validate(value) ? [] : [...(validate.errors ?? [])]
}
