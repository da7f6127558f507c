// The views that are not of an operation: the first page, and a named schema.

import { api, entries, follow, groups, listOf, pairsOf } from "./data.js"
import { disclosure, el, externalLink, link, methodLabel, prose, section } from "./dom.js"
import { schemeLabel } from "./operation.js"
import { schemaTree } from "./tree.js"

export function overview() {
  const servers = listOf(api.servers).map((it) => el("div.field", el("code.name", it?.url), prose(it?.description)))
  const schemes = pairsOf(api.components?.securitySchemes).map(([name, it]) =>
    el(
      "div.field",
      el("div.head", el("code.name", name), el("span.type", schemeLabel(name))),
      prose(follow(it).description),
    ),
  )
  /** @param {import("./data.js").Group["tags"][number]} tag */
  const tagRow = (tag) =>
    disclosure(`${tag.name} (${tag.entries.length})`, () => [
      prose(listOf(api.tags).find((it) => it?.name === tag.name)?.description),
      tag.entries.map((it) => el("p.route", methodLabel(it.method), link(it.anchor, el("code", it.path)), it.title)),
    ])
  return el(
    "article",
    el("h1", api.info?.title ?? "API"),
    el(
      "p.fact",
      api.info?.version && `Version ${api.info.version} · `,
      `OpenAPI ${api.openapi} · ${entries.length} operations`,
    ),
    prose(api.info?.description),
    externalLink(api.externalDocs),
    section("Servers", servers),
    section("Authentication", schemes),
    groups.map((group) => section(group.name, group.tags.map(tagRow))),
  )
}

/** @param {string} name */
export function schemaView(name) {
  return el("article", el("h1", name), schemaTree(api.components.schemas[name]))
}
