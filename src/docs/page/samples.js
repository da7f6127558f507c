// Makes an example of a schema, and a curl line for an operation.

import { api, follow, listOf, pairsOf } from "./data.js"
import { flatten } from "./schema.js"

/** @typedef {import("./data.js").Part} Part */

const MAX_SAMPLE_DEPTH = 6
/** @type {Record<string, unknown>} */
const PLACEHOLDERS = {
  "date-time": "2026-01-01T00:00:00Z",
  date: "2026-01-01",
  email: "name@example.com",
  uri: "https://example.com",
  string: "string",
  boolean: true,
  null: null,
}

/**
 * Optional fields are shown in the first `optionalLevels` of objects.
 * @type {(schema: Part, omitted: "readOnly" | "writeOnly", optionalLevels: number, depth?: number) => unknown}
 */
function sample(schema, omitted, optionalLevels, depth = MAX_SAMPLE_DEPTH) {
  const flat = flatten(schema)
  const given = [flat.example, listOf(flat.examples)[0], flat.default, listOf(flat.enum)[0]].find(
    (it) => it !== undefined,
  )
  if (given !== undefined) return given
  if (depth === 0) return {}
  const { variants, ...shared } = flat
  if (variants) return sample({ allOf: [shared, variants[0]] }, omitted, optionalLevels, depth - 1)
  const type = flat.types?.[0]
  if (flat.prefixItems) return listOf(flat.prefixItems).map((it) => sample(it, omitted, optionalLevels, depth - 1))
  if (type === "array") return [sample(flat.items, omitted, optionalLevels, depth - 1)]
  if (type === "number" || type === "integer") return flat.minimum ?? Math.min(1, flat.maximum ?? 1)
  if (type in PLACEHOLDERS) return PLACEHOLDERS[flat.format] ?? PLACEHOLDERS[type]
  const shown = pairsOf(flat.properties).filter(
    ([name, it]) => !it?.[omitted] && (optionalLevels > 0 || listOf(flat.required).includes(name)),
  )
  return Object.fromEntries(shown.map(([name, it]) => [name, sample(it, omitted, optionalLevels - 1, depth - 1)]))
}

/** @type {(media: Part) => unknown} */
const givenExample = (media) => media.example ?? follow(pairsOf(media.examples)[0]?.[1]).value

/** @type {(holder: Part) => [string, Part] | undefined} */
export function mainContent(holder) {
  const all = pairsOf(holder.content).filter(([, media]) => media)
  return all.find(([type]) => type.includes("json")) ?? all[0]
}

/** @type {(value: unknown, type: string) => string} */
const serialized = (value, type) =>
  typeof value === "string" && !type.includes("json") ? value : JSON.stringify(value, null, 2)

/** @type {(content: [string, Part]) => string} */
export const replySample = ([type, media]) =>
  serialized(givenExample(media) ?? sample(media.schema, "writeOnly", 2), type)

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`

/** @type {(scheme: Part) => Part} */
function credential(scheme) {
  if (scheme.type === "apiKey") return { in: scheme.in, name: scheme.name, example: "{key}" }
  if (scheme.type === "mutualTLS") return {}
  const isBasic = /^basic$/i.test(scheme.scheme)
  return { in: "header", name: "Authorization", example: isBasic ? "Basic {credentials}" : "Bearer {token}" }
}

/** @type {(content: [string, Part]) => string[]} */
function bodyFlags([type, media]) {
  const demandsNothing = listOf(flatten(media.schema).required).length === 0
  const value = givenExample(media) ?? sample(media.schema, "readOnly", demandsNothing ? 1 : 0)
  const flag = { "multipart/form-data": "-F", "application/x-www-form-urlencoded": "--data-urlencode" }[type]
  if (!flag) return [`-H ${quoted(`Content-Type: ${type}`)}`, `-d ${quoted(serialized(value, type))}`]
  return pairsOf(value).map(([name, it]) => {
    const schema = flatten(flatten(media.schema).properties?.[name])
    const isFile = [schema, flatten(schema.items)].some((it) => it.format === "binary" || it.contentMediaType)
    return `${flag} ${quoted(`${name}=${isFile ? "@file" : typeof it === "string" ? it : JSON.stringify(it)}`)}`
  })
}

/** @type {(entry: import("./data.js").Entry, operation: Part, parameters: Part[], schemes: Part[]) => string} */
export function curl({ method, path }, operation, parameters, schemes) {
  const server = listOf(operation.servers ?? api.paths[path].servers ?? api.servers)[0]
  const base = String(server?.url ?? "{server}").replace(
    /\{(\w+)\}/g,
    (all, name) => server?.variables?.[name]?.default ?? all,
  )
  const sent = [...schemes.map(credential), ...parameters.filter((it) => it.required)]
  /** @type {(location: string, separator: string, encode?: (text: string) => string) => string[]} */
  const written = (location, separator, encode = String) =>
    sent
      .filter((it) => it.in === location)
      .map((it) => it.name + separator + (it.example === undefined ? `{${it.name}}` : encode(it.example)))
  const query = written("query", "=", (it) => encodeURIComponent(it).replace("%7Bkey%7D", "{key}")).join("&")
  const url = base.replace(/\/$/, "") + path + (query && `?${query}`)
  const body = mainContent(follow(operation.requestBody))
  const verb = { get: "", head: "-I " }[method] ?? `-X ${method.toUpperCase()} `
  return [
    `curl ${url.includes("[") ? "-g " : ""}${verb}${quoted(url)}`,
    ...written("header", ": ").map((it) => `-H ${quoted(it)}`),
    ...written("cookie", "=").map((it) => `-b ${quoted(it)}`),
    ...(body ? bodyFlags(body) : []),
  ].join(" \\\n  ")
}
