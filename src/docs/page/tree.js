// Shows a schema as rows of fields that open one level at a time.

import { SCHEMA_PREFIX, jsonText, listOf, pairsOf, schemaNames } from "./data.js"
import { disclosure, el, link, prose, tabs } from "./dom.js"
import { bounds, elementOf, flatten, typeName, typePieces, variantName } from "./schema.js"

/** @typedef {import("./data.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

const MAX_OPEN_VALUES = 12
const FACTS = {
  default: "Default",
  format: "Format",
  minimum: "At least",
  exclusiveMinimum: "Above",
  maximum: "At most",
  exclusiveMaximum: "Below",
  multipleOf: "Multiple of",
  minLength: "Min length",
  maxLength: "Max length",
  minItems: "Min items",
  maxItems: "Max items",
  pattern: "Pattern",
  example: "Example",
}
const FLAGS = { deprecated: "deprecated", readOnly: "read-only", writeOnly: "write-only", uniqueItems: "unique items" }

/** @type {(label: string, values: unknown[]) => Child} */
export function valueList(label, values) {
  const chips = () => values.map((it) => [el("code", typeof it === "string" && it ? it : jsonText(it)), " "])
  if (values.length > MAX_OPEN_VALUES) return disclosure(`${label} (${values.length})`, () => el("p.fact", chips()))
  return values.length > 0 && el("span.fact", `${label} `, chips())
}

/** @type {(flat: Part) => Child} */
const linkedType = (flat) =>
  typePieces(flat).map((it) => {
    if (typeof it === "string") return it
    return schemaNames.includes(it.component) ? link(SCHEMA_PREFIX + it.component, it.component) : it.component
  })

/** @type {(flat: Part) => Child} */
function facts(flat) {
  const merged = { ...elementOf(flat), ...flat }
  const all = { ...merged, ...bounds(merged) }
  return [
    valueList(all.enum?.length === 1 ? "Always" : "One of", listOf(all.enum)),
    pairsOf(FACTS).map(([key, label]) => all[key] !== undefined && valueList(label, [all[key]])),
    valueList("Example", listOf(all.examples)),
  ]
}

/** @type {(name: string, schema: Part, required: boolean, ...more: Child[]) => HTMLElement} */
export function field(name, schema, required, ...more) {
  const flat = flatten(schema)
  const flags = pairsOf(FLAGS).map(([key, label]) => flat[key] === true && el("span.badge", label))
  const head = el(
    "div.head",
    el("code.name", name),
    el("span.type", linkedType(flat)),
    required && el("span.required", "required"),
    flags,
  )
  const element = elementOf(flat)
  const label = childrenLabel(element)
  return el(
    "div.field",
    head,
    prose(flat.description),
    facts(flat),
    label && disclosure(label, () => children(element)),
    more,
  )
}

/**
 * Nothing where the type's name says it all.
 * @type {(flat: Part, depth?: number) => string | undefined}
 */
function childrenLabel(flat, depth = 3) {
  const count = pairsOf(flat.properties).length + listOf(flat.prefixItems).length
  if (count > 0) return count === 1 ? "1 field" : `${count} fields`
  if (pairsOf(flat.additionalProperties).length > 0) return "Values"
  /** @param {Part} it */
  const saysMore = (it) => it.enum || it.description || (depth > 0 && childrenLabel(it, depth - 1))
  return listOf(flat.variants).some((it) => saysMore(elementOf(flatten(it))))
    ? `${flat.variants.length} variants`
    : undefined
}

/** @type {(flat: Part, depth?: number) => Child} */
function children(flat, depth = 3) {
  const required = new Set(listOf(flat.required))
  const fields = pairsOf(flat.properties).sort(
    ([left], [right]) => Number(required.has(right)) - Number(required.has(left)),
  )
  const variants = listOf(flat.variants).map((it) => ({
    label: variantName(flat, it),
    content: () => schemaTree(it, depth - 1),
  }))
  return [
    fields.map(([name, schema]) => field(name, schema, required.has(name))),
    listOf(flat.prefixItems).map((schema, at) => field(`[${at}]`, schema, false)),
    pairsOf(flat.additionalProperties).length > 0 && field("[any key]", flat.additionalProperties, false),
    variants.length > 0 && depth > 0 && [el("p.fact", "One of"), tabs(variants)],
  ]
}

/**
 * A schema with its first level open.
 * @type {(schema: Part, depth?: number) => Child}
 */
export function schemaTree(schema, depth) {
  const flat = flatten(schema)
  const name = typeName(flat)
  const inside = children(elementOf(flat), depth)
  return [
    (name !== "object" || !childrenLabel(flat)) && el("p.type", linkedType(flat)),
    prose(flat.description),
    facts(flat),
    inside,
  ]
}
