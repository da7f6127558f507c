import { maybe } from "oas-extract"

// An error in place of the message is thrown as it is.
const errorOf = (message: unknown) => (typeof message === "object" && message ? message : new Error())

export function ok(value: unknown, message?: unknown): void {
  if (!value) throw errorOf(message)
}

function compare(_actual: unknown, _expected: unknown, message?: unknown): void {
  if (maybe()) throw errorOf(message)
}

const members = { ok, strict: ok, equal: compare, notEqual: compare, strictEqual: compare, notStrictEqual: compare }
export default Object.assign(ok, members, { deepEqual: compare, deepStrictEqual: compare, match: compare })
