// The search box, and the table of contents that its results stand in for.

import { HOME, SCHEMA_PREFIX, apiTitle, groups, schemaNames } from "./data.js"
import { button, disclosure, el, link, methodLabel, withAttributes } from "./dom.js"
import { search } from "./search.js"

const MAX_RESULTS = 20

/** @type {(entry: import("./data.js").Entry, badges?: string[]) => HTMLElement} */
function entryLink({ anchor, method, title, path }, badges = []) {
  const labels = badges.map((it) => el("span.badge", it))
  return link(anchor, methodLabel(method), el("span", title, labels, el("code", path)))
}

/** @type {{ entries: import("./data.js").Entry[], open: () => void }[]} */
const folds = []

/**
 * Its links are made when it first opens, so that the page opens without them.
 * @param {import("./data.js").Group["tags"][number]} tag
 */
function tagFold({ name, entries }) {
  const details = el("details", el("summary", name))
  const fill = () => details.children.length === 1 && details.append(...entries.map((it) => entryLink(it)))
  details.addEventListener("toggle", fill)
  const open = () => {
    fill()
    details.setAttribute("open", "")
  }
  folds.push({ entries, open })
  return details
}

const contents = el(
  "div.contents",
  groups.map((group) => [el("h2", group.name), group.tags.map(tagFold)]),
  schemaNames.length > 0 && [
    el("h2", "Schemas"),
    disclosure(`All ${schemaNames.length}`, () => schemaNames.map((name) => link(SCHEMA_PREFIX + name, name))),
  ],
)
const results = withAttributes(el("div.results"), { id: "results", role: "listbox", "aria-label": "Results" })
const searchBox = withAttributes(document.createElement("input"), {
  type: "search",
  role: "combobox",
  placeholder: "Search (press /)",
  spellcheck: "false",
  "aria-label": "Search",
  "aria-controls": "results",
})
const menu = button("Menu", () => showMenu(!sidebar.classList.contains("open")))
export const sidebar = el("nav", el("div.top", link(HOME, apiTitle), menu), searchBox, results, contents)

let selected = 0

/**
 * Only a narrow screen hides the contents behind the menu.
 * @param {boolean} isOpen
 */
function showMenu(isOpen) {
  sidebar.classList.toggle("open", isOpen)
  menu.setAttribute("aria-expanded", String(isOpen))
  if (isOpen) contents.querySelector("[open] [aria-current]")?.scrollIntoView({ block: "start" })
}

/** @param {string} query */
function showResults(query) {
  const isSearching = query.trim() !== ""
  const options = (isSearching ? search(query) : []).slice(0, MAX_RESULTS).map(({ anchor, title, entry }, at) => {
    const option = entry ? entryLink(entry, entry.badges) : link(anchor, methodLabel("schema"), el("span", title))
    return withAttributes(option, { role: "option", id: `result-${at}` })
  })
  results.replaceChildren(...options)
  if (isSearching && options.length === 0)
    results.append(el("p.fact", "Nothing matches. Try a word of a path, a title or a schema's name."))
  sidebar.classList.toggle("searching", isSearching)
  searchBox.setAttribute("aria-expanded", String(isSearching))
  select(0)
}

/** @param {number} place */
function select(place) {
  const options = results.querySelectorAll("a")
  selected = Math.max(0, Math.min(place, options.length - 1))
  options.forEach((it, at) => it.setAttribute("aria-selected", String(at === selected)))
  searchBox.setAttribute("aria-activedescendant", options[selected]?.id ?? "")
  options[selected]?.scrollIntoView({ block: "nearest" })
}

function endSearch() {
  Object.assign(searchBox, { value: "" }).blur()
  showResults("")
}

/** @param {string} anchor */
export function markCurrent(anchor) {
  showMenu(false)
  endSearch()
  contents.querySelector("[aria-current]")?.removeAttribute("aria-current")
  const shownLink = () => contents.querySelector(`[open] a[href="#${CSS.escape(encodeURI(anchor))}"]`)
  if (!shownLink()) folds.find((fold) => fold.entries.some((it) => it.anchor === anchor))?.open()
  const current = shownLink()
  current?.setAttribute("aria-current", "page")
  current?.scrollIntoView({ block: "nearest" })
}

searchBox.addEventListener("input", () => showResults(/** @type {HTMLInputElement} */ (searchBox).value))
searchBox.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown") select(selected + 1)
  else if (event.key === "ArrowUp") select(selected - 1)
  else if (event.key === "Enter") results.querySelectorAll("a")[selected]?.click()
  else if (event.key === "Escape") endSearch()
  else return
  event.preventDefault()
})
sidebar.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest("a"))) return
  showMenu(false)
  endSearch()
})
document.addEventListener("keydown", (event) => {
  const isShortcut =
    event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && event.target !== searchBox
  if (!isShortcut) return
  event.preventDefault()
  searchBox.focus()
})
