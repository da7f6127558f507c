// Finds operations and schemas by the words of their paths, titles and names. It knows no synonyms.

import { SCHEMA_PREFIX, entries, schemaNames } from "./data.js"

/** @typedef {import("./data.js").Entry} Entry */
/** @typedef {{ anchor: string, title: string, entry?: Entry }} Found A schema has no entry. */

const FILLERS = new Set(["a", "an", "the", "of", "for", "to", "from", "in", "by", "id"])
/** What the start of a word counts against a whole one. */
const PREFIX_SHARE = 0.6
/** Among equal matches, it puts the one with fewer other words first. */
const EXTRA_WORD_COST = 0.02
const NAMED_SCORE = 1000

/** @param {string} text */
function wordsOf(text) {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase()
  const words = (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter((it) => !FILLERS.has(it))
  return words.map((it) => it.replace(/ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|(?<=[^s])s$/, ""))
}

/** @type {(template: string, path: string) => boolean} */
function fitsPath(template, path) {
  const [expected, actual] = [template, path].map((it) => it.toLowerCase().split("/").filter(Boolean))
  return expected.length === actual.length && expected.every((it, at) => it.startsWith("{") || it === actual[at])
}

/**
 * Whether the query is a name, an operation's id or a path, which may hold real values.
 * @type {(found: Found, query: string) => boolean}
 */
function isNamed({ anchor, title, entry }, query) {
  if (!entry) return title === query
  const [, method = entry.method, path] = /^(?:(\w+)\s+)?(\/[^?\s]*)/.exec(query) ?? []
  return path ? method.toLowerCase() === entry.method && fitsPath(entry.path, path) : anchor === query
}

/** @returns {{ found: Found, words: string[], weight: number }[]} */
function searchables() {
  const operations = entries.map((entry) => ({
    found: { anchor: entry.anchor, title: entry.title, entry },
    words: [...new Set(wordsOf(`${entry.method} ${entry.path} ${entry.title}`))],
    weight: 1,
  }))
  // "Orders" more likely asks for an operation than for the schema.
  const schemas = schemaNames.map((title) => ({
    found: { anchor: SCHEMA_PREFIX + title, title },
    words: wordsOf(title),
    weight: 0.9,
  }))
  return [...operations, ...schemas]
}

/** @type {ReturnType<typeof searchables> | undefined} */
let searchable

/** @type {(query: string) => Found[]} */
export function search(query) {
  const asked = wordsOf(query)
  const scored = (searchable ??= searchables()).map(({ found, words, weight }) => {
    const parameters = found.entry?.path.match(/\{/g)?.length ?? 0
    if (isNamed(found, query.trim())) return { found, score: NAMED_SCORE - parameters }
    const worths = asked.map((word) =>
      words.includes(word) ? 1 : words.some((it) => it.startsWith(word)) ? PREFIX_SHARE : 0,
    )
    const sum = worths.reduce((/** @type {number} */ total, it) => total + it, 0)
    return { found, score: (sum * weight) / (1 + EXTRA_WORD_COST * (words.length + parameters)) }
  })
  return scored
    .filter((it) => it.score > 0)
    .sort((left, right) => right.score - left.score)
    .map((it) => it.found)
}
