// Reads a schema by what it means, in OpenAPI 3.0 or 3.1.

import { MAX_HOPS, keysOf, listOf, pairsOf, target } from "./data.js"

/** @typedef {import("./data.js").Part} Part */

/**
 * One level of a schema, with references and `allOf` merged in. A component's name is in `component`,
 * null is in `nullable` alone, and the members of a union are in `variants`.
 * @type {(schema: Part | boolean | undefined, followed?: string[]) => Part}
 */
export function flatten(schema, followed = []) {
  if (schema === false) return { types: ["never"] }
  if (!schema || typeof schema !== "object" || followed.includes(schema.$ref)) return {}
  const { $ref, allOf, oneOf, anyOf, type, ...own } = schema
  const types = [type ?? []].flat()
  const members = listOf(oneOf ?? anyOf)
  const variants = members.filter((it) => !isNull(it))
  if (types.length > 0) own.types = types.length > 1 ? types.filter((it) => it !== "null") : types
  if (variants.length < members.length || (types.length > 1 && types.includes("null"))) own.nullable = true
  if (variants.length > 1) own.variants = variants
  if ("const" in own) own.enum = [own.const]
  const bases = [...listOf(allOf), ...(variants.length === 1 ? variants : [])].map((it) => flatten(it, followed))
  if (typeof $ref === "string")
    bases.unshift({ ...flatten(target($ref), [...followed, $ref]), component: keysOf($ref).at(-1) })
  return { ...[...bases, own].reduce(intersect), ...(schema.nullable === true && { nullable: true }) }
}

/** @param {Part | undefined} schema */
const isNull = (schema) => schema?.type === "null" || (listOf(schema?.enum).length === 1 && schema?.enum[0] === null)

/** @type {(left: Part, right: Part) => Part} */
function intersect(left, right) {
  const properties = new Map(pairsOf(left.properties))
  for (const [name, schema] of pairsOf(right.properties)) {
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema)
  }
  // A closed side refuses the fields that only the other has.
  for (const side of [left, right].filter((it) => it.additionalProperties === false && !it.patternProperties)) {
    for (const name of properties.keys()) if (!Object.hasOwn(side.properties ?? {}, name)) properties.delete(name)
  }
  /** @type {(schema: Part) => Part} */
  const withRight = (schema) => ({ allOf: [schema, { anyOf: right.variants }] })
  const types = listOf(right.types).filter((it) => left.types?.includes(it))
  const isNumeric = [left, right].every((it) => listOf(it.types).some((type) => /^(number|integer)$/.test(type)))
  return {
    ...left,
    ...right,
    ...(left.types && right.types && { types: types.length > 0 ? types : [isNumeric ? "integer" : "never"] }),
    ...(left.enum && right.enum && { enum: listOf(left.enum).filter((it) => listOf(right.enum).includes(it)) }),
    ...(left.variants && right.variants && { variants: left.variants.map(withRight) }),
    properties: Object.fromEntries(properties),
    required: [...listOf(left.required), ...listOf(right.required)],
    items: left.items && right.items ? { allOf: [left.items, right.items] } : (right.items ?? left.items),
    ...(left.types && right.types && { nullable: left.nullable && right.nullable }),
  }
}

/** @type {(flat: Part) => boolean} */
export const isAnything = (flat) =>
  ["types", "variants", "enum", "items", "prefixItems", "format", "pattern"].every((key) => !flat[key]) &&
  pairsOf(flat.properties).length + listOf(flat.required).length === 0

/**
 * As numbers. OpenAPI 3.0 marks a bound as exclusive with a flag beside it.
 * @type {(flat: Part) => Part}
 */
export function bounds(flat) {
  /** @type {(bound: string, flag: string) => Part} */
  const side = (bound, flag) =>
    flat[flag] === true
      ? { [bound]: undefined, [flag]: flat[bound] }
      : { [bound]: flat[bound], [flag]: flat[flag] === false ? undefined : flat[flag] }
  return { ...side("minimum", "exclusiveMinimum"), ...side("maximum", "exclusiveMaximum") }
}

/** @type {(flat: Part) => string} */
function objectName({ properties, additionalProperties, patternProperties }) {
  if (pairsOf(properties).length + pairsOf(additionalProperties).length > 0 || patternProperties) return "object"
  return additionalProperties === false ? "empty object" : "object with any fields"
}

/** @typedef {string | { component: string }} TypePiece */

/** @type {(pieces: TypePiece[]) => string} */
const textOf = (pieces) => pieces.map((it) => (typeof it === "string" ? it : it.component)).join("")

/**
 * Such as `StoreProduct[] | null`, with each component's name apart.
 * @type {(flat: Part, depth?: number) => TypePiece[]}
 */
export function typePieces(flat, depth = 4) {
  /** @param {Part} schema */
  const inner = (schema) => (depth > 0 ? typePieces(flatten(schema), depth - 1) : ["…"])
  /** @type {(all: TypePiece[][], separator: string) => TypePiece[]} */
  const joined = (all, separator) => all.flatMap((it, at) => (at > 0 ? [separator, ...it] : it))
  /** @param {string} type */
  const named = (type) => {
    if (type !== "array") return [type === "object" ? objectName(flat) : String(type)]
    if (flat.prefixItems) return ["[", ...joined(listOf(flat.prefixItems).map(inner), ", "), "]"]
    const item = inner(flat.items)
    return textOf(item).includes(" ") ? ["(", ...item, ")[]"] : [...item, "[]"]
  }
  const implied = pairsOf(flat.properties).length > 0 ? "object" : flat.items ? "array" : flat.enum ? "enum" : "any"
  /** @type {TypePiece[][]} */
  const names = flat.component
    ? [[{ component: flat.component }]]
    : (flat.variants?.map(inner) ?? (flat.types ?? [implied]).map(named))
  const distinct = new Map([...names, ...(flat.nullable ? [["null"]] : [])].map((it) => [textOf(it), it]))
  return joined([...distinct.values()], " | ")
}

/** @type {(flat: Part) => string} */
export const typeName = (flat) => textOf(typePieces(flat))

/**
 * The schema of what a list holds, through lists of lists. Any other schema is its own.
 * @type {(flat: Part, hops?: number) => Part}
 */
export function elementOf(flat, hops = MAX_HOPS) {
  return flat.items && !flat.prefixItems && hops > 0 ? elementOf(flatten(flat.items), hops - 1) : flat
}

/**
 * What tells a member of a union from the others: its discriminator's value, or else its type.
 * @type {(union: Part, variant: Part) => string}
 */
export function variantName(union, variant) {
  const flat = flatten(variant)
  const { propertyName, mapping } = union.discriminator ?? {}
  const mapped = pairsOf(mapping).filter(([, to]) => to === variant?.$ref || to === flat.component)
  const values = mapped.length > 0 ? mapped.map(([value]) => value) : flatten(flat.properties?.[propertyName]).enum
  return propertyName && values ? `${propertyName}: ${listOf(values).join(", ")}` : (flat.title ?? typeName(flat))
}
