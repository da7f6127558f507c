// The extracted documents, and validation against their schemas.
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js"
import formats from "ajv-formats"
import type { Reply } from "./requests.ts"

// oxlint-disable-next-line no-explicit-any -- documents and replies are free-form JSON
export type Json = any

export interface Operation {
  /** Such as `GET /store/brands/{handle}`. */
  name: string
  method: string
  path: string
  node: Json
}

export const isCustom = (operation: Operation): boolean => operation.node["x-origin"] === "custom"

export function load(name: string) {
  const file = fileURLToPath(new URL(name, import.meta.url))
  const document: Json = JSON.parse(readFileSync(file, "utf8"))
  const operations: Operation[] = Object.entries<Json>(document.paths).flatMap(([path, item]) =>
    Object.entries<Json>(item).map(([key, node]) => {
      const method = key.toUpperCase()
      return { name: `${method} ${path}`, method, path, node }
    })
  )

  function operation(wanted: string): Operation {
    const found = operations.find((candidate) => candidate.name === wanted)
    if (!found) throw new Error(`the document lacks ${wanted}`)
    return found
  }

  // As in Medusa's router, a fixed segment wins over a parameter.
  const rank = ({ path }: Operation): string => path.replace(/[^/]+/g, (segment) => (segment.startsWith("{") ? "1" : "0"))
  const routes = operations
    .toSorted((a, b) => Number(rank(a) > rank(b)) - Number(rank(a) < rank(b)))
    .map((it) => ({ it, pattern: new RegExp(`^${it.name.replace(/\{\w+\}/g, "[^/?]+")}(\\?|$)`) }))
  const route = (method: string, url: string): Operation | undefined => routes.find(({ pattern }) => pattern.test(`${method} ${url}`))?.it

  function follow(node: Json): Json {
    if (!node?.$ref) return node
    const steps: string[] = node.$ref.split("/").slice(1)
    return follow(steps.reduce((parent, step) => parent[step], document))
  }

  const ajv = new Ajv2020({ strict: false, allErrors: true, verbose: true, inlineRefs: false, logger: false, code: { optimize: false } })
  formats.default(ajv)
  ajv.addSchema({ components: document.components }, "document")
  const validators = new Map<Json, ReturnType<typeof ajv.compile>>()

  /** Where a value breaks a schema of the document. */
  function violations(schema: Json, value: unknown): ErrorObject[] {
    const validate =
      validators.get(schema) ?? ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"document#')))
    validators.set(schema, validate)
    return validate(value) ? [] : [...(validate.errors ?? [])]
  }

  /** How a reply departs from what the document says of it. */
  function departures({ node }: Operation, reply: Reply): string[] {
    const response = follow(node.responses[reply.status] ?? node.responses.default)
    if (!response) return ["the status is not listed"]
    if (response["x-evidence"] === "unknown") return ["nothing is known of it"]
    // Express adds a line of text to a bare status and to a redirect.
    if (!response.content && reply.mediaType !== "application/json") return []
    const content = response.content?.[reply.mediaType] ?? response.content?.["*/*"]
    if (!content) return [`the media type ${reply.mediaType} is not listed`]
    const errors = violations(content.schema ?? true, reply.body)
    // Of a union that fails, only what its members say is of use, and not that the value is no null.
    const telling = errors.filter((error) => error.keyword !== "anyOf" && error.params.type !== "null")
    return (telling.length ? telling : errors).map((error) => `${error.instancePath.replace(/\/\d+/g, "/*")} ${error.message}`)
  }

  return { file, operations, operation, route, follow, violations, departures }
}

export const { file: documentFile, operations, operation, route, follow, violations, departures } = load(process.env.LIVE_DOCUMENT ?? "generated/openapi.json")
