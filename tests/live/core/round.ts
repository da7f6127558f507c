// Every scenario runs once a round. Rounds differ in which optional fields their requests fill.
import type { Json } from "../document.ts"

const PATTERNS = [[true, false], [false, true], [false], [true]]

export const round = { number: 0 }
let choices = 0

export function startScenario(number: number, index: number): void {
  round.number = number
  choices = index
}

/** Fields that a request may leave out. Some do, so that replies show their nulls. */
export function optional(fields: Json = {}): Json {
  const pattern = PATTERNS[round.number % PATTERNS.length]
  return pattern[choices++ % pattern.length] ? fields : {}
}

/** The same, for a record that takes `metadata` too. */
export const details = (fields: Json = {}): Json => optional({ ...fields, metadata: { source: "live", rank: 1 } })
