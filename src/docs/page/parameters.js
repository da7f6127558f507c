// Shows an operation's parameters, with `created_at[$gte]` and its like folded under `created_at`.

import { queryText } from "./curl.js"
import { follow, listOf, pairsOf } from "./data.js"
import { disclosure, el, prose, section } from "./dom.js"
import { evidenceBadge, evidenceNotes } from "./evidence.js"
import { givenExamples } from "./samples.js"
import { flatten } from "./schema.js"
import { field, schemaTree, valueList } from "./tree.js"

/** @typedef {import("./data.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

const MAX_OPEN_PARAMETERS = 8
const LOCATIONS = { path: "Path parameters", header: "Headers", cookie: "Cookies", query: "Query parameters" }
const FIELD_LISTS = { "x-default-fields": "Default fields", "x-allowed-fields": "Allowed fields" }

/**
 * An operation's own parameter replaces the path's of the same name.
 * @type {(item: Part, operation: Part) => Part[]}
 */
export function parametersOf(item, operation) {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((it) => follow(it))
  return [...new Map(all.filter((it) => typeof it.name === "string").map((it) => [`${it.in} ${it.name}`, it])).values()]
}

/**
 * How a list or an object goes into the query.
 * @type {(parameter: Part) => Child}
 */
function spelling(parameter) {
  const types = parameter.in === "query" ? listOf(flatten(parameter.schema).types) : []
  const value = types.includes("array") ? ["a", "b"] : types.includes("object") && { key: "a", other: "b" }
  return value && valueList("Written as", [queryText(parameter, value)])
}

/** @type {(parameter: Part, ...more: Child[]) => HTMLElement} */
export function parameterRow(parameter, ...more) {
  const notes = pairsOf(parameter).filter(([key]) => ["description", "deprecated"].includes(key))
  const examples = givenExamples(parameter).map((it) => it.value)
  const schema = {
    allOf: [parameter.schema ?? pairsOf(parameter.content)[0]?.[1]?.schema],
    ...Object.fromEntries(notes),
  }
  const lists = pairsOf(FIELD_LISTS).map(([key, label]) => {
    const names = String(parameter[key] ?? "")
      .split(",")
      .map((it) => it.trim())
      .filter(Boolean)
    const chips = () =>
      el(
        "p.fact",
        names.map((it) => [el("code", it), " "]),
      )
    return names.length > 0 && disclosure(`${label} (${names.length})`, chips)
  })
  return field(
    parameter.name,
    schema,
    parameter.required === true,
    spelling(parameter),
    valueList("Example", examples),
    lists,
    more,
  )
}

/** @type {(name: string, family: Part[], grammar: Part | undefined) => HTMLElement} */
function familyRow(name, family, grammar) {
  const plain = family.find((it) => it.name === name || it.name === `${name}[]`)
  const others = family.filter((it) => it !== plain)
  const keys = others.map((it) => it.name.slice(name.length).replace(/\[\]$/, "")).join(" ")
  const more = [
    others.length > 0 &&
      disclosure(
        el("span.type", keys),
        () => others.map((it) => parameterRow(it)),
        others.some((it) => it.required),
      ),
    grammar && disclosure("Every form that the server takes", () => schemaTree(grammar)),
  ]
  if (plain) return parameterRow(plain, more)
  if (grammar && others.length === 0) return field(name, grammar, false)
  return el("div.field", el("div.head", el("code.name", name)), prose(flatten(grammar).description), more)
}

/**
 * A long list is cut short where a body follows it.
 * @type {(parameters: Part[], operation: Part) => Child}
 */
export function parameterSections(parameters, operation) {
  return pairsOf(LOCATIONS).map(([location, title]) => {
    const grammars = new Map(location === "query" ? pairsOf(flatten(operation["x-nested-query"]).properties) : [])
    const here = parameters
      .filter((it) => it.in === location)
      .sort((left, right) => Number(!left.required) - Number(!right.required))
    /** @param {Part} parameter */
    const base = (parameter) => parameter.name.replace(/(?<=.)\[.*/, "")
    const names = [...new Set([...here.map(base), ...grammars.keys()])]
    const rows = names.map((name) =>
      familyRow(
        name,
        here.filter((it) => base(it) === name),
        grammars.get(name),
      ),
    )
    const rest = operation.requestBody ? rows.splice(MAX_OPEN_PARAMETERS) : []
    const known = [...new Map(here.map((it) => [it["x-evidence"], it])).values()]
    return section(
      [title, known.map(evidenceBadge)],
      evidenceNotes(...known),
      rows,
      rest.length > 0 && disclosure(`${rest.length} more`, () => rest),
    )
  })
}
