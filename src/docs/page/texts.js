// Makes up a string that keeps to a schema's format, pattern and lengths.

/** @type {Map<string, string>} */
const FORMATTED = new Map(
  Object.entries({
    "date-time": "2026-01-01T00:00:00Z",
    date: "2026-01-01",
    time: "12:00:00Z",
    duration: "P1D",
    email: "name@example.com",
    uri: "https://example.com",
    url: "https://example.com",
    hostname: "example.com",
    ipv4: "192.0.2.1",
    ipv6: "2001:db8::1",
    uuid: "123e4567-e89b-42d3-a456-426614174000",
    byte: "c3RyaW5n",
  }),
)
const MAX_TEXT_LENGTH = 500
const LETTERS = [..."a1A", ...Array.from({ length: 95 }, (_, at) => String.fromCharCode(126 - at))]
/** A class, an escape, the start of a group, a count or one character. */
const PATTERN_TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\(?:[pP]\{.*?\}|u\w{4}|x\w\w|.)|\((?:\?<?[=!]|\?<\w+>|\?:)?|\{\d+,?\d*\}|./gs

/** @param {string} pattern */
function compiled(pattern) {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags)
    } catch {
      continue
    }
  }
}

/**
 * Takes the first of each choice, and repeats what may repeat about so many `times`. It uses up the tokens of one group.
 * @type {(tokens: string[], times: number) => string}
 */
function spell(tokens, times) {
  const choices = [""]
  for (let token = tokens.shift(); token && token !== ")"; token = tokens.shift()) {
    if (token === "|") choices.push("")
    if (/^(\||\^|\$|\\[bB])$/.test(token)) continue
    const atom = compiled(token)
    const once = token[0] === "(" ? spell(tokens, times) : (LETTERS.find((it) => atom?.test(it)) ?? token)
    const count = { "*": "{0,}", "+": "{1,}", "?": "{0}" }[tokens[0]] ?? tokens[0]
    const [isCounted, least = "1", comma, most] = /^\{(\d+)(,?)(\d*)\}$/.exec(count ?? "") ?? []
    if (isCounted) tokens.splice(0, tokens[1] === "?" ? 2 : 1)
    const repeats = Math.max(Number(least), comma ? Math.min(times, Number(most || times)) : 0)
    if (!/^\(\?<?[=!]/.test(token))
      choices[choices.length - 1] += once.repeat(Math.min(repeats, MAX_TEXT_LENGTH)).slice(0, MAX_TEXT_LENGTH)
  }
  return choices[0]
}

/** @type {(text: string, flat: import("./data.js").Part) => boolean} */
export function fitsText(text, { minLength = 0, maxLength = Infinity, pattern = "" }) {
  const length = [...text].length
  return length >= minLength && length <= maxLength && compiled(pattern)?.test(text) !== false
}

/** @type {(flat: import("./data.js").Part) => string | undefined} */
export function madeUpText(flat) {
  const [least, most] = [flat.minLength ?? 0, flat.maxLength ?? Infinity].map((it) =>
    Math.min(Number(it), MAX_TEXT_LENGTH),
  )
  const tokens = String(flat.pattern ?? "").match(PATTERN_TOKEN) ?? []
  const spelled = [1, least, 0].map((times) => spell([...tokens], times))
  // The last passes the usual rules for a password.
  const free = ["string", `${spelled[0]}string`, ...spelled, "String-123!@"]
  const formatted = FORMATTED.get(flat.format)
  const candidates = formatted ? [formatted] : free.map((it) => it.padEnd(least, "x").slice(0, most))
  return candidates.find((it) => fitsText(it, flat))
}
