// Writes the curl lines of an operation.

import { api, follow, jsonText, listOf, pairsOf } from "./data.js"
import { givenExamples, mainContent, sample, serialized } from "./samples.js"
import { elementOf, flatten, isAnything } from "./schema.js"

/** @typedef {import("./data.js").Part} Part */

const MULTIPART = "multipart/form-data"
/** @type {Record<string, string>} */
const DELIMITERS = { spaceDelimited: "%20", pipeDelimited: "|" }

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`

/** @type {(value: unknown) => string} */
export const plainText = (value) => (typeof value === "string" ? value : jsonText(value))

/**
 * Such as `ids=a&ids=b` or `ids=a,b`, by the parameter's `style` and `explode`.
 * @type {(parameter: Part, value: unknown) => string}
 */
export function queryText({ name, content, style = "form", explode = style === "form" }, value) {
  /** @param {unknown} it */
  const encoded = (it) => encodeURIComponent(plainText(it))
  if (content || !value || typeof value !== "object") return `${name}=${encoded(value)}`
  const isList = Array.isArray(value)
  if (!explode && style !== "deepObject")
    return `${name}=${(isList ? value : pairsOf(value).flat()).map(encoded).join(DELIMITERS[style] ?? ",")}`
  /** @param {string} key */
  const keyOf = (key) => (isList ? name : style === "deepObject" ? `${name}[${encoded(key)}]` : encoded(key))
  return pairsOf(value)
    .map(([key, it]) => `${keyOf(key)}=${encoded(it)}`)
    .join("&")
}

/**
 * With the default of each variable. A relative one is relative to where the document is served.
 * @type {(server: Part | undefined) => string}
 */
export function serverUrl(server) {
  const url = String(server?.url ?? "").replace(
    /\{([^}]+)\}/g,
    (all, name) => server?.variables?.[name]?.default ?? all,
  )
  const whole = url.startsWith("//")
    ? `https:${url}`
    : /^(\w+:\/\/|\{)/.test(url)
      ? url
      : `{server}/${url.replace(/^\.?\//, "")}`
  return whole.replace(/\/$/, "")
}

/** @type {(scheme: Part) => Part} */
function credential(scheme) {
  if (scheme.type === "apiKey") return { in: scheme.in, name: scheme.name, blank: "{key}" }
  if (scheme.type === "mutualTLS") return {}
  const isBasic = /^basic$/i.test(scheme.scheme)
  return { in: "header", name: "Authorization", blank: isBasic ? "Basic {credentials}" : "Bearer {token}" }
}

/** @type {(parameter: Part) => string} */
function parameterText(parameter) {
  const { name, schema, in: location, blank = `{${name}}` } = parameter
  const isMadeUp = location === "query" && schema
  const value = givenExamples(parameter)[0]?.value ?? (isMadeUp ? sample(schema, "readOnly", 1) : undefined)
  if (location === "query" && value !== undefined) return queryText(parameter, value)
  return name + (location === "header" ? ": " : "=") + (value === undefined ? blank : plainText(value))
}

/**
 * A form sends each of its files, as an upload is pointless without them.
 * @type {(type: string, schema: Part, value: unknown) => string[]}
 */
function bodyFlags(type, schema, value) {
  /** @param {Part} it */
  const isFile = (it) => it.format === "binary" || it.contentMediaType
  const flat = flatten(schema)
  const flag = { [MULTIPART]: "--form-string", "application/x-www-form-urlencoded": "--data-urlencode" }[type]
  if (!flag) {
    const data = value === undefined ? "{body}" : serialized(value, type)
    return [`-H ${quoted(`Content-Type: ${type}`)}`, isFile(flat) ? "--data-binary '@file'" : `-d ${quoted(data)}`]
  }
  /** @type {(it: Part) => boolean} */
  const holdsFile = (it) => [it, ...listOf(flatten(it).variants)].some((one) => isFile(elementOf(flatten(one))))
  const fields = [flat, flatten(flat.variants?.[0])].flatMap((it) => pairsOf(it.properties))
  const files = fields.filter(([, it]) => type === MULTIPART && holdsFile(it)).map(([name]) => name)
  const texts = pairsOf(value)
    .filter(([name]) => !files.includes(name))
    .flatMap(([name, it]) => [it].flat().map((one) => `${flag} ${quoted(`${name}=${plainText(one)}`)}`))
  const flags = [...files.map((name) => `-F ${quoted(`${name}=@file`)}`), ...texts]
  return flags.length === 0 && type === MULTIPART ? ["-F '{field}=@file'"] : flags
}

/** @type {(media: Part, usage: import("./data.js").Usage | null) => ReturnType<typeof givenExamples>} */
function bodyExamples(media, usage) {
  const given = usage ? [{ value: usage.body }] : givenExamples(media)
  if (given.length > 0) return given
  const flat = flatten(media.schema)
  const optionalLevels = listOf(flat.required).length === 0 ? 1 : 0
  return [{ value: isAnything(flat) ? {} : sample(media.schema, "readOnly", optionalLevels) }]
}

/**
 * One for each example of the body.
 * @type {(entry: import("./data.js").Entry, operation: Part, parameters: Part[], schemes: Part[]) => { name?: string, text: string }[]}
 */
export function curlLines({ method, path, usage }, operation, parameters, schemes) {
  const base = serverUrl(listOf(operation.servers ?? api.paths[path].servers ?? api.servers)[0])
  const sent = [...schemes.map(credential), ...parameters.filter((it) => it.required)]
  /** @param {string} location */
  const written = (location) => sent.filter((it) => it.in === location).map(parameterText)
  const query = written("query").filter(Boolean).join("&")
  const url = base + (usage?.path ?? path) + (query && `?${query}`)
  const verb = { get: "", head: "-I " }[method] ?? `-X ${method.toUpperCase()} `
  const start = [
    `curl ${url.includes("[") ? "-g " : ""}${verb}${quoted(url)}`,
    ...written("header").map((it) => `-H ${quoted(it)}`),
    ...written("cookie").map((it) => `-b ${quoted(it)}`),
  ]
  /** @param {string[]} flags */
  const line = (flags) => [...start, ...flags].join(" \\\n  ")
  const [type, media] = mainContent(follow(operation.requestBody), MULTIPART) ?? []
  if (!type || !media) return [{ text: line([]) }]
  return bodyExamples(media, usage).map(({ name, value }) => ({
    name,
    text: line(bodyFlags(type, media.schema, value)),
  }))
}
