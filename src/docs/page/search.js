// Adds up the scores that src/search/export.rs worked out, as src/search/index.rs does.

import { Question } from "./question.js"

/**
 * @typedef {object} SearchRecord
 * @property {string} method
 * @property {string} path
 * @property {string} operation
 * @property {string} precedence
 * @property {[string, number][]} expected Stems, each with the cost of not mentioning it.
 * @property {number[]} serves By intent.
 * @property {number[]} standing By audience.
 */
/**
 * @typedef {object} SearchData
 * @property {string[]} roles
 * @property {(string | null)[]} intents
 * @property {(string | null)[]} audiences
 * @property {number} candidates
 * @property {number} unmentionedCost
 * @property {number} conceptPower
 * @property {number} wordsPower
 * @property {number} scoreSteps
 * @property {SearchRecord[]} records
 * @property {[string, [number[], number[]][]][]} scores For a stem, its worth by role in some records.
 * @property {import("./question.js").Language} language
 */

/** @type {(template: string, path: string) => boolean} */
function fitsPath(template, path) {
  const [expected, actual] = [template, path].map((it) => it.toLowerCase().split("/").filter(Boolean))
  /** @type {(segment: string, at: number) => boolean} */
  const fits = (segment, at) => {
    const ending = /^\{[^}]*\}(.*)/.exec(segment)?.[1]
    return ending === undefined
      ? segment === actual[at]
      : actual[at].length > ending.length && actual[at].endsWith(ending)
  }
  return expected.length === actual.length && expected.every(fits)
}

/** @type {(records: SearchRecord[], query: string) => SearchRecord[]} */
function namedBy(records, query) {
  const words = query.split(/\s+/)
  const method = words.find((it) => /^(get|post|put|patch|delete|options|head)$/i.test(it))?.toUpperCase()
  const path = words.find((it) => it.startsWith("/"))?.split("?")[0]
  /** @param {SearchRecord} it */
  const rank = (it) => it.precedence + Number(it.method !== "GET")
  return records
    .filter((it) =>
      path
        ? fitsPath(it.path, path) && (!method || method === it.method)
        : it.operation && it.operation === query.trim(),
    )
    .sort((left, right) => rank(left).localeCompare(rank(right)))
}

/** @type {(data: SearchData) => (query: string) => SearchRecord[]} */
export function searcher(data) {
  const { records, language } = data
  const scores = new Map(data.scores)
  const stems = new Map(language.spellings.flatMap(([stem, words]) => words.split(" ").map((word) => [word, stem])))
  /** @type {import("./question.js").Lexicon} */
  const lexicon = { ...language, stem: (word) => stems.get(word) ?? word, isIndexed: (stem) => scores.has(stem) }

  /** @type {(stem: string, role: string) => Float64Array} */
  function stemScores(stem, role) {
    const all = new Float64Array(records.length)
    for (const [worths, numbers] of scores.get(stem) ?? []) {
      for (const number of numbers) all[number] = worths[data.roles.indexOf(role)]
    }
    return all
  }

  /** @type {(reading: import("./question.js").Reading, role: string) => Float64Array} */
  function readingScores(reading, role) {
    return reading.stems
      .map((stem) => stemScores(stem, role))
      .reduce((sums, next) => sums.map((sum, at) => (sum > 0 && next[at] > 0 ? sum + next[at] : 0)))
      .map((sum) => sum * reading.weight * reading.stems.length ** -0.75)
  }

  /** @type {(record: SearchRecord, question: Question) => number} */
  function fit({ expected, serves, standing }, question) {
    const unmentioned = expected.reduce((sum, [stem, cost]) => sum + cost * (1 - question.mentions(stem)), 0)
    const suits = serves[data.intents.indexOf(question.intent)] * standing[data.audiences.indexOf(question.audience)]
    return suits / (1 + data.unmentionedCost * unmentioned)
  }

  return (query) => {
    const question = new Question(query, lexicon)
    const concepts = question.concepts.map(({ readings, role }) => readings.map((it) => readingScores(it, role)))
    /** @type {(left: { at: number, score: number }, right: { at: number, score: number }) => number} */
    const bestFirst = (left, right) => right.score - left.score || left.at - right.at
    const ranked = records
      .map((_, at) => ({
        at,
        score: concepts
          .map((readings) => Math.max(...readings.map((it) => it[at])))
          .reduce((sum, best) => sum + best ** data.conceptPower, 0),
      }))
      .filter((it) => it.score > 0)
      .sort(bestFirst)
      .slice(0, data.candidates)
      .map(({ at, score }) => ({ at, score: score ** data.wordsPower * fit(records[at], question) }))
      .map(({ at, score }) => ({ at, score: Math.round(score * data.scoreSteps) }))
      .sort(bestFirst)
    return [...new Set([...namedBy(records, query), ...ranked.map(({ at }) => records[at])])]
  }
}
