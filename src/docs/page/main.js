// Shows the one view that the address names.

import { api, decoded, entries } from "./data.js"
import { el } from "./dom.js"
import { operationView } from "./operation.js"
import { overview, schemaView } from "./overview.js"
import { SCHEMA_PREFIX, markCurrent, sidebar } from "./sidebar.js"

const main = el("main")

/** @param {string} address */
function showView(address) {
  const anchor = decoded(new URL(address).hash.slice(1))
  const entry = entries.find((it) => it.anchor === anchor)
  const schema = anchor.slice(SCHEMA_PREFIX.length)
  const isSchema = anchor.startsWith(SCHEMA_PREFIX) && Object.hasOwn(api.components?.schemas ?? {}, schema)
  main.replaceChildren(entry ? operationView(entry) : isSchema ? schemaView(schema) : overview())
  markCurrent(entry)
  scrollTo(0, 0)
}

document.body.append(sidebar, main)
addEventListener("hashchange", (event) => showView(event.newURL))
showView(location.href)
