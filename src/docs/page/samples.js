// Gives a document's examples, or makes one up that keeps to the schema.

import { follow, jsonText, listOf, pairsOf } from "./data.js"
import { bounds, flatten, isAnything } from "./schema.js"
import { fitsText, madeUpText } from "./texts.js"

/** @typedef {import("./data.js").Part} Part */
/**
 * @typedef {object} Sampling
 * @property {"readOnly" | "writeOnly"} omitted
 * @property {number} steps What is left of the budget, which ends a schema that demands itself.
 */

/** Below it, a list is empty and a value is null wherever the schema allows that. */
const FULL_DEPTH = 6
const MAX_SAMPLE_DEPTH = 24
const MAX_SAMPLE_STEPS = 20_000
const MAX_SAMPLE_ITEMS = 100

/** @type {(value: any, flat: Part) => boolean} */
function fitsNumber(value, flat) {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum } = bounds(flat)
  const isWhole = Number.isInteger(Number(value)) || !flat.types?.includes("integer") || flat.types.includes("number")
  const isMultiple = !flat.multipleOf || Number.isInteger(Number(value) / Number(flat.multipleOf))
  const isWithin = value >= minimum && value <= maximum && !(value <= exclusiveMinimum || value >= exclusiveMaximum)
  return isWhole && isMultiple && isWithin
}

/**
 * Only the value's surface is checked. Validators often have a default that they would refuse as input.
 * @type {(value: unknown, flat: Part) => boolean}
 */
function fitsSurface(value, flat) {
  /** @param {string[]} types */
  const allows = (...types) => !flat.types || types.some((it) => flat.types.includes(it))
  if (value === undefined || value === null || (flat.enum && !listOf(flat.enum).includes(value))) return false
  if (typeof value === "string") return allows("string") && fitsText(value, flat)
  if (typeof value === "boolean") return allows("boolean")
  if (typeof value !== "object") return allows("number", "integer") && fitsNumber(value, flat)
  if (Array.isArray(value)) return allows("array") && !(value.length < flat.minItems)
  return allows("object") && listOf(flat.required).every((it) => it in value)
}

/** @type {(flat: Part) => unknown} */
function madeUpNumber(flat) {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = bounds(flat)
  const [low, high] = [minimum ?? exclusiveMinimum, maximum ?? exclusiveMaximum].map(Number)
  const step = Number(flat.multipleOf ?? 1)
  const inner = [(Math.floor(low / step) + 1) * step, (Math.ceil(high / step) - 1) * step, (low + high) / 2]
  return [1, minimum, step, maximum, ...inner].find((it) => fitsNumber(it, flat))
}

/** @type {(flat: Part, sampling: Sampling, optionalLevels: number, depth: number) => unknown} */
function madeUpList(flat, sampling, optionalLevels, depth) {
  const least = Number(flat.minItems ?? 0)
  if (least > MAX_SAMPLE_ITEMS) return undefined
  const choices = flat.uniqueItems && least > 1 ? listOf(flatten(flat.items).enum) : undefined
  if (choices) return choices.length < least ? undefined : choices.slice(0, least)
  const length = Math.max(least, Number(depth < FULL_DEPTH && flat.maxItems !== 0))
  const schemas = flat.prefixItems ?? Array.from({ length }, () => flat.items)
  const items = listOf(schemas).map((it) => madeUp(it, sampling, optionalLevels, depth + 1))
  return !items.includes(undefined) ? items : least === 0 ? [] : undefined
}

/**
 * A URL or an address is often checked by code that no schema states.
 * @type {(name: string, schema: Part) => Part}
 */
function withLikelyFormat(name, schema) {
  const format = /(url|email)$/i.exec(name)?.[1].toLowerCase()
  const flat = format ? flatten(schema) : {}
  const isPlainText =
    flat.types?.[0] === "string" && ["format", "pattern", "minLength", "maxLength"].every((it) => !flat[it])
  return isPlainText ? { allOf: [schema], format } : schema
}

/** @type {(flat: Part, sampling: Sampling, optionalLevels: number, depth: number) => unknown} */
function madeUpObject(flat, sampling, optionalLevels, depth) {
  const fields = new Map(pairsOf(flat.properties))
  const required = listOf(flat.required)
  const names = [...new Set([...fields.keys(), ...required])].filter((it) => !fields.get(it)?.[sampling.omitted])
  const shown = names.filter((it, at) => optionalLevels > 0 || required.includes(it) || at < flat.minProperties)
  if (shown.length === 0 && flat.minProperties > 0)
    shown.push(madeUp({ type: "string", ...flat.propertyNames }, sampling, 0, depth))
  const pairs = shown.map((name) => [
    name,
    madeUp(
      withLikelyFormat(name, fields.get(name) ?? flat.additionalProperties),
      sampling,
      optionalLevels - 1,
      depth + 1,
    ),
  ])
  if (pairs.some(([name, value]) => value === undefined && required.includes(name))) return undefined
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined))
}

/** @type {(flat: Part, sampling: Sampling, optionalLevels: number, depth: number) => unknown} */
function madeUpValue(flat, sampling, optionalLevels, depth) {
  const given = [flat.example, ...listOf(flat.examples), flat.variants ? undefined : flat.default, ...listOf(flat.enum)]
  const fitting = given.find((it) => fitsSurface(it, flat))
  if (fitting !== undefined || flat.enum) return fitting
  const { variants, nullable, ...shared } = flat
  for (const variant of listOf(variants)) {
    const value = madeUp({ allOf: [shared, variant] }, sampling, optionalLevels, depth + 1)
    if (value !== undefined) return value
  }
  if (variants) return undefined
  const hasFields = pairsOf(flat.properties).length + listOf(flat.required).length > 0
  const type = flat.types?.[0] ?? (flat.items || flat.prefixItems ? "array" : hasFields ? "object" : "string")
  if (type === "object") return madeUpObject(flat, sampling, optionalLevels, depth)
  if (type === "array") return madeUpList(flat, sampling, optionalLevels, depth)
  if (type === "number" || type === "integer") return madeUpNumber(flat)
  if (type === "string") return isAnything(flat) ? "any value" : madeUpText(flat)
  return type === "boolean" ? true : type === "null" ? null : undefined
}

/**
 * Undefined where no value is found. Optional fields are shown in the first `optionalLevels` of objects.
 * @type {(schema: Part, sampling: Sampling, optionalLevels: number, depth: number) => unknown}
 */
function madeUp(schema, sampling, optionalLevels, depth) {
  if (depth > MAX_SAMPLE_DEPTH || sampling.steps-- < 0) return undefined
  const flat = flatten(schema)
  if (flat.nullable && depth >= FULL_DEPTH) return null
  const value = madeUpValue(flat, sampling, optionalLevels, depth)
  return value === undefined && (flat.nullable || listOf(flat.enum).includes(null)) ? null : value
}

/** @type {(schema: Part, omitted: Sampling["omitted"], optionalLevels: number) => unknown} */
export const sample = (schema, omitted, optionalLevels) =>
  madeUp(schema, { omitted, steps: MAX_SAMPLE_STEPS }, optionalLevels, 0)

/**
 * Those of a parameter or a media type. Only some have a name.
 * @type {(holder: Part) => { name?: string, value: unknown }[]}
 */
export function givenExamples(holder) {
  const named = pairsOf(holder.examples).map(([name, it]) => ({
    name: follow(it).summary ?? name,
    value: follow(it).value,
  }))
  return [{ value: holder.example }, ...named].filter((it) => it.value !== undefined)
}

/** @type {(holder: Part, preferred?: string) => [string, Part] | undefined} */
export function mainContent(holder, preferred = "json") {
  const all = pairsOf(holder.content).filter(([, media]) => media)
  return all.find(([type]) => type.includes(preferred)) ?? all.find(([type]) => type.includes("json")) ?? all[0]
}

/** @type {(value: unknown, type: string) => string} */
export const serialized = (value, type) =>
  typeof value === "string" && !type.includes("json") ? value : jsonText(value, 2)

/**
 * None is made up for a reply that may be anything.
 * @type {(reply: Part) => { name?: string, text: string }[]}
 */
export function replyExamples(reply) {
  const [type, media] = mainContent(reply) ?? ["", {}]
  const examples = givenExamples(media)
  if (examples.length === 0 && !isAnything(flatten(media.schema)))
    examples.push({ value: sample(media.schema, "writeOnly", 2) })
  return examples
    .filter((it) => it.value !== undefined)
    .map(({ name, value }) => ({ name, text: serialized(value, type) }))
}
