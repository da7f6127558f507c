// Shows the one view that the address names, and keeps each as it was left for the way back.

import { HOME, SCHEMA_PREFIX, apiTitle, decoded, entries, schemaNames } from "./data.js"
import { el } from "./dom.js"
import { operationView } from "./operation.js"
import { missingView, overview, schemaView } from "./overview.js"
import { markCurrent, sidebar } from "./sidebar.js"

/** @typedef {{ anchor: string, view: HTMLElement, scroll: number, focused?: Element | null }} Visit */

const main = el("main")
/** @type {Map<string, Visit>} By the state of the history's entry. */
const visits = new Map()
/** @type {Visit | undefined} */
let shown

/** @param {string} anchor */
function viewOf(anchor) {
  const entry = entries.find((it) => it.anchor === anchor)
  if (entry) return operationView(entry)
  const schema = schemaNames.find((it) => SCHEMA_PREFIX + it === anchor)
  if (schema !== undefined) return schemaView(schema)
  return anchor === HOME ? overview() : missingView(anchor)
}

/** @param {string} anchor */
function visitOf(anchor) {
  const earlier = visits.get(history.state)
  if (earlier?.anchor === anchor) return earlier
  const key = `${performance.timeOrigin} ${visits.size}`
  /** @type {Visit} */
  const visit = { anchor, view: viewOf(anchor), scroll: 0 }
  visits.set(key, visit)
  history.replaceState(key, "")
  return visit
}

/** @param {Element | null | undefined} wanted */
function focusView(wanted = undefined) {
  const element = wanted && main.contains(wanted) ? wanted : main.querySelector("h1")
  if (element instanceof HTMLElement) element.focus({ preventScroll: true })
}

/** @param {string} address */
function showView(address) {
  const left = shown && Object.assign(shown, { scroll: scrollY, focused: document.activeElement })
  shown = visitOf(decoded(new URL(address).hash.slice(1)) || HOME)
  main.replaceChildren(shown.view)
  const heading = main.querySelector("h1")
  heading?.setAttribute("tabindex", "-1")
  document.title = shown.anchor === HOME ? apiTitle : `${heading?.textContent} · ${apiTitle}`
  markCurrent(shown.anchor)
  if (!left) return
  scrollTo(0, shown.scroll)
  focusView(shown.focused)
}

history.scrollRestoration = "manual"
document.body.append(sidebar, main)
addEventListener("hashchange", (event) => showView(event.newURL))
// A link to the view that is shown changes no address.
sidebar.addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && focusView())
showView(location.href)
