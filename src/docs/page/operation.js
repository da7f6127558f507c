// The view of one operation.

import { curlLines } from "./curl.js"
import { api, follow, listOf, pairsOf } from "./data.js"
import { codeBlock, disclosure, el, externalLink, methodLabel, prose, section, tabs, withAttributes } from "./dom.js"
import { evidenceBadge, evidenceNotes } from "./evidence.js"
import { parameterRow, parameterSections, parametersOf } from "./parameters.js"
import { replyExamples } from "./samples.js"
import { schemaTree } from "./tree.js"

/** @typedef {import("./data.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

const ORIGIN_FACTS = {
  operationId: "Operation",
  "x-source": "Source",
  "x-workflow": "Workflow",
  "x-feature-flag": "Feature flag",
}

/** @param {string} name */
const schemeNamed = (name) => follow(api.components?.securitySchemes?.[name])

/** @type {(name: string) => string} */
export function schemeLabel(name) {
  const scheme = schemeNamed(name)
  if (scheme.type === "apiKey") return `${scheme.name} ${scheme.in}`
  return scheme.type === "http"
    ? `Authorization: ${String(scheme.scheme).replace(/^./, (it) => it.toUpperCase())}`
    : name
}

/** @type {(ways: Part[], actors: string[]) => Child} */
function logins(ways, actors) {
  /** @param {[string, unknown]} scheme */
  const chip = ([name, scopes]) =>
    withAttributes(el("code", [schemeLabel(name), ...listOf(scopes)].join(" ")), {
      title: schemeNamed(name).description ?? name,
    })
  /** @type {(schemes: [string, unknown][]) => Child} */
  const allOf = (schemes) => schemes.map((it, at) => [at > 0 && " and ", chip(it)])
  const always = pairsOf(ways[0]).filter(([name, scopes]) =>
    ways.every((way) => String(way?.[name]) === String(scopes)),
  )
  const rests = ways.map((way) => pairsOf(way).filter(([name]) => !always.some((it) => it[0] === name)))
  const choices = rests.filter((it) => it.length > 0)
  const need = choices.length < rests.length ? "Optional " : "Required "
  const rows = [
    always.length > 0 && el("p.fact", "Required ", allOf(always)),
    choices.length > 0 &&
      el(
        "p.fact",
        need,
        choices.map((it, at) => [at > 0 && " or ", allOf(it)]),
      ),
    actors.length > 0 &&
      el("p.fact", `Who can log in: ${actors.map((it) => (it === "*" ? "any actor" : it)).join(", ")}`),
  ]
  return section("Authentication", rows.some(Boolean) ? rows : el("p.fact", "None"))
}

/** @type {(operation: Part) => Child} */
function unknownLogin({ "x-login-unknown": reason = "The document does not state it." }) {
  return section("Authentication", el("p.fact", `Not known. ${reason}`))
}

/** @type {(label: string, examples: { name?: string, text: string }[]) => { label: string, content: () => Child }[]} */
const exampleTabs = (label, examples) =>
  examples.map(({ name, text }) => ({ label: name ? `${label}: ${name}` : label, content: () => codeBlock(text) }))

/** @type {(holder: Part) => Child} */
function contentTabs(holder) {
  const choices = pairsOf(holder.content).map(([label, media]) => ({ label, content: () => schemaTree(media?.schema) }))
  if (choices.length === 1 && choices[0].label === "application/json") return choices[0].content()
  return choices.length > 0 && tabs(choices)
}

/** @type {(reply: [string, Part], at: number) => Child} */
function replyRow([status, reply], at) {
  const label = [
    el(/^[123]/.test(status) ? "span.status.good" : "span.status", status),
    prose(reply.description),
    evidenceBadge(reply),
  ]
  const headers = pairsOf(reply.headers).map(([name, it]) => parameterRow({ ...follow(it), name: `${name} (header)` }))
  return el(
    "div.reply",
    disclosure(
      label,
      () => [evidenceNotes(reply), headers, contentTabs(reply) || el("p.fact", "No body is described.")],
      at === 0,
    ),
  )
}

/** @type {(entry: import("./data.js").Entry) => HTMLElement} */
export function operationView(entry) {
  const item = api[entry.section][entry.path]
  const operation = item[entry.method]
  const parameters = parametersOf(item, operation)
  const security = operation.security ?? api.security
  const ways = listOf(security)
  const body = follow(operation.requestBody)
  /** @type {[string, Part][]} */
  const replies = pairsOf(operation.responses)
    .filter(([status]) => !status.startsWith("x-"))
    .map(([status, it]) => [status, follow(it)])

  /** @type {ReturnType<typeof exampleTabs>} */
  const requests = listOf(operation["x-codeSamples"]).map((it) => ({
    label: String(it?.label ?? it?.lang),
    content: () => codeBlock(String(it?.source)),
  }))
  const schemes = pairsOf(ways[0]).map(([name]) => schemeNamed(name))
  if (entry.section === "paths")
    requests.unshift(...exampleTabs("curl", curlLines(entry, operation, parameters, schemes)))
  const examples = replies.flatMap(([status, reply]) => exampleTabs(status, replyExamples(reply)))
  const header = el(
    "header",
    el("h1", entry.title),
    el(
      "p.route",
      methodLabel(entry.method),
      el("code", entry.path),
      entry.badges.map((it) => el("span.badge.strong", it)),
    ),
    prose(operation.description ?? item.description),
    prose(entry.usage?.note),
    externalLink(operation.externalDocs),
    pairsOf(ORIGIN_FACTS).map(
      ([key, label]) => operation[key] && el("span.fact", `${label} `, el("code", String(operation[key]))),
    ),
  )
  const reference = el(
    "div.reference",
    security ? logins(ways, listOf(operation["x-actors"])) : unknownLogin(operation),
    parameterSections(parameters, operation),
    section(
      ["Body", body.required && el("span.required", "required"), evidenceBadge(body)],
      evidenceNotes(body),
      prose(body.description),
      contentTabs(body),
    ),
    section("Replies", replies.map(replyRow)),
  )
  const samples = el(
    "aside",
    section("Example request", requests.length > 0 && tabs(requests)),
    section("Example reply", examples.length > 0 && tabs(examples)),
  )
  return el("article.operation", header, reference, samples)
}
