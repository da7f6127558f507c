// Says how a schema is known.

import { el } from "./dom.js"

/** @typedef {import("./data.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

const EVIDENCE = new Map([
  ["enforced", "Enforced: a validator checks this."],
  ["declared", "Declared: a type in the code says so, but nothing checks it."],
  ["inferred", "Inferred: this was worked out from the handler's code."],
  ["unknown", "Unknown: the code does not show what this holds."],
])

/** @type {(part: Part) => Child} */
export const evidenceBadge = ({ "x-evidence": kind }) => typeof kind === "string" && el("span.badge", kind)

/** @type {(...parts: Part[]) => Child} */
export function evidenceNotes(...parts) {
  const notes = new Set(parts.map((it) => EVIDENCE.get(it["x-evidence"])))
  return [...notes].map((it) => it && el("p.fact", it))
}
