// What the page was given, and the way through its references.

/** @typedef {Record<string, any>} Part Any object of an OpenAPI document. */
/**
 * @typedef {object} Entry
 * @property {string} anchor
 * @property {"paths" | "webhooks"} section
 * @property {string} path
 * @property {string} method
 * @property {string} title
 * @property {string[]} badges
 * @property {Usage | null} usage
 */
/** @typedef {{ note: string, path: string, body: Part }} Usage How to call it, where its schemas cannot say. */
/** @typedef {{ name: string, tags: { name: string, entries: Entry[] }[] }} Group */

/** It ends a cycle of references that hold no field between them. */
export const MAX_HOPS = 12
export const SCHEMA_PREFIX = "schema/"
/** The first page's anchor. At an empty one, the browser would scroll before the place is noted. */
export const HOME = "/"

/** @param {string} name */
export function embedded(name) {
  return JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "null")
}

/** @type {Part} */
export const api = embedded("document")
for (const [keys, digits] of embedded("integers")) {
  const last = keys.pop()
  keys.reduce((/** @type {Part} */ part, /** @type {string} */ key) => part[key], api)[last] = BigInt(digits)
}
export const apiTitle = String(api.info?.title ?? "API")
export const schemaNames = Object.keys(api.components?.schemas ?? {})
/** @type {Group[]} */
export const groups = embedded("contents")
const listings = groups.flatMap((group) => group.tags.flatMap((tag) => tag.entries))
/** An operation is listed under each of its tags, and is here once. */
export const entries = [...new Map(listings.map((it) => [it.anchor, it])).values()]

/**
 * With every digit of a large integer.
 * @type {(value: unknown, indent?: number) => string}
 */
export function jsonText(value, indent) {
  const marked = JSON.stringify(value, (_, it) => (typeof it === "bigint" ? `\0integer ${it}` : it), indent)
  return String(marked).replace(/"\\u0000integer (-?\d+)"/g, "$1")
}

/** @type {(value: unknown) => any[]} */
export const listOf = (value) => (Array.isArray(value) ? value : [])

/** @type {(value: unknown) => [string, any][]} */
export const pairsOf = (value) => (value && typeof value === "object" ? Object.entries(value) : [])

/** @param {string} text */
export function decoded(text) {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** @param {string} reference */
export function keysOf(reference) {
  return reference.split("/").map((key) => decoded(key).replaceAll("~1", "/").replaceAll("~0", "~"))
}

/** @type {(reference: string) => Part | undefined} */
export function target(reference) {
  const [start, ...keys] = keysOf(reference)
  return start === "#" ? keys.reduce((part, key) => part?.[key], api) : undefined
}

/** @type {(part: Part | undefined, hops?: number) => Part} */
export function follow(part, hops = MAX_HOPS) {
  const { $ref, ...own } = part ?? {}
  return typeof $ref === "string" && hops > 0 ? { ...follow(target($ref), hops - 1), ...own } : own
}
