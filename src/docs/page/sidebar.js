// The search box, and the table of contents that its results stand in for.

import { api, embedded, entries, groups, pairsOf } from "./data.js"
import { button, disclosure, el, link, methodLabel, withAttributes } from "./dom.js"
import { searcher } from "./search.js"

const MAX_RESULTS = 20
export const SCHEMA_PREFIX = "schema/"

const entryLinks = new Map(entries.map((it) => [it, link(it.anchor, methodLabel(it.method), el("span", it.title))]))
const schemaNames = pairsOf(api.components?.schemas).map(([name]) => name)
const contents = el(
  "div.contents",
  groups.map((group) => [
    el("h2", group.name),
    group.tags.map((tag) =>
      el(
        "details",
        el("summary", tag.name),
        tag.entries.map((it) => entryLinks.get(it)),
      ),
    ),
  ]),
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
const menu = button("Menu", () => sidebar.classList.toggle("open"))
export const sidebar = el("nav", el("div.top", link("", api.info?.title ?? "API"), menu), searchBox, results, contents)

/** @type {ReturnType<typeof searcher> | undefined} */
let search
let selected = 0

/** @param {string} query */
function showResults(query) {
  const isSearching = query.trim() !== ""
  // The index is parsed on first use, so that the page opens without it.
  const found = isSearching ? (search ??= searcher(embedded("index")))(query).slice(0, MAX_RESULTS) : []
  const options = found
    .flatMap(
      (record) => entries.find((it) => it.path === record.path && it.method === record.method.toLowerCase()) ?? [],
    )
    .map((it, at) => {
      const text = el(
        "span",
        it.title,
        it.badges.map((badge) => el("span.badge", badge)),
        el("code", it.path),
      )
      return withAttributes(link(it.anchor, methodLabel(it.method), text), { role: "option", id: `result-${at}` })
    })
  results.replaceChildren(...options)
  if (isSearching && options.length === 0)
    results.append(el("p.fact", "No operation matches. Name a resource and an action, such as “list orders”."))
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

/** @param {import("./data.js").Entry | undefined} entry */
export function markCurrent(entry) {
  contents.querySelector("[aria-current]")?.removeAttribute("aria-current")
  const current = entry && entryLinks.get(entry)
  current?.setAttribute("aria-current", "page")
  current?.closest("details")?.setAttribute("open", "")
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
  sidebar.classList.remove("open")
  endSearch()
})
document.addEventListener("keydown", (event) => {
  const isShortcut =
    event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && event.target !== searchBox
  if (!isShortcut) return
  event.preventDefault()
  searchBox.focus()
})
