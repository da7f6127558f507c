// The views that are not of an operation: the first page, a named schema, and a link that leads nowhere.

import { HOME, SCHEMA_PREFIX, api, apiTitle, entries, follow, groups, listOf, pairsOf } from "./data.js"
import { disclosure, el, externalLink, link, methodLabel, prose, section } from "./dom.js"
import { schemeLabel } from "./operation.js"
import { search } from "./search.js"
import { schemaTree, valueList } from "./tree.js"

/** @typedef {import("./data.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

const MAX_SUGGESTIONS = 5
const FLOW_URLS = {
  authorizationUrl: "Authorization",
  tokenUrl: "Token",
  refreshUrl: "Refresh",
  openIdConnectUrl: "Discovery",
}

/** @type {(server: Part | undefined) => Child} */
function serverRow(server) {
  const variables = pairsOf(server?.variables).map(([name, it]) =>
    el(
      "div",
      el("code", `{${name}} `),
      valueList("Default", [it?.default ?? []].flat()),
      valueList("One of", listOf(it?.enum)),
      prose(it?.description),
    ),
  )
  const isRelative = !/^(\w+:\/\/|\/\/|\{)/.test(server?.url)
  const note = isRelative && el("p.fact", "It is relative to the host that serves the API.")
  return el("div.field", el("code.name", server?.url), note, prose(server?.description), variables)
}

/** @type {(part: Part | undefined) => Child} */
const flowUrls = (part) => pairsOf(FLOW_URLS).map(([key, label]) => valueList(label, [part?.[key] ?? []].flat()))

/** @type {(flow: [string, Part | undefined]) => Child} */
const flowRow = ([name, flow]) =>
  el(
    "div.content",
    el("p", `OAuth2 flow ${name}`),
    flowUrls(flow),
    pairsOf(flow?.scopes).map(([scope, meaning]) => el("p.fact", el("code", scope), ` ${meaning}`)),
  )

/** @type {(entry: import("./data.js").Entry) => Child} */
const routeRow = (entry) =>
  el("p.route", methodLabel(entry.method), link(entry.anchor, el("code", entry.path)), entry.title)

export function overview() {
  const schemes = pairsOf(api.components?.securitySchemes).map(([name, it]) =>
    el(
      "div.field",
      el("div.head", el("code.name", name), el("span.type", schemeLabel(name))),
      prose(follow(it).description),
      flowUrls(follow(it)),
      pairsOf(follow(it).flows).map(flowRow),
    ),
  )
  /** @param {import("./data.js").Group["tags"][number]} tag */
  const tagRow = (tag) =>
    disclosure(`${tag.name} (${tag.entries.length})`, () => [
      prose(listOf(api.tags).find((it) => it?.name === tag.name)?.description),
      tag.entries.map(routeRow),
    ])
  return el(
    "article",
    el("h1", apiTitle),
    el(
      "p.fact",
      api.info?.version && `Version ${api.info.version} · `,
      `OpenAPI ${api.openapi} · ${entries.length} operations`,
    ),
    prose(api.info?.description),
    externalLink(api.externalDocs),
    section("Servers", listOf(api.servers).map(serverRow)),
    section("Authentication", schemes),
    groups.map((group) => section(group.name, group.tags.map(tagRow))),
  )
}

/** @param {string} name */
export function schemaView(name) {
  return el("article", el("h1", name), schemaTree(api.components.schemas[name]))
}

/** @param {string} anchor */
export function missingView(anchor) {
  const similar = search(anchor.replace(SCHEMA_PREFIX, "")).slice(0, MAX_SUGGESTIONS)
  return el(
    "article",
    el("h1", "Not found"),
    el("p", "No operation or schema is named ", el("code", anchor), ". It may have been renamed or removed."),
    el("p", link(HOME, "Go to the first page")),
    section(
      "Similar names",
      similar.map((it) => (it.entry ? routeRow(it.entry) : el("p", link(it.anchor, it.title)))),
    ),
  )
}
