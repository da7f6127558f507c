import { type Options, queryText, send, setting, unknown } from "oas-extract"

export async function fetch(url: unknown, { method = "GET", body }: Options = {}) {
  const data = send({ url, method, body })
  const reply = { ...unknown, json: async () => data }
  return { ...reply, clone: () => reply }
}

// Such a client may change anything, so its calls only count as callers.
export function sendByAnyClient(name: string, url: unknown, options: Options = {}) {
  const method = name === "fetch" ? (options.method ?? "GET") : name
  return send({ base: setting("any client"), url, method, hooks: [true] })
}

export class URLSearchParams {
  pairs: Record<string, unknown>

  constructor(given: object | string = {}) {
    this.pairs = typeof given === "string" ? { ...unknown } : { ...given }
  }

  set(name: string, value: unknown) {
    this.pairs[name] = `${value}`
  }

  append(name: string, value: unknown) {
    this.pairs[name] = `${value}`
  }

  delete(name: string) {
    delete this.pairs[name]
  }

  toString() {
    return queryText(this.pairs)
  }
}

export class URL {
  searchParams: URLSearchParams
  search: string
  start: string

  constructor(url: string, base?: string) {
    const text = `${url}`
    this.start = base === undefined || text.startsWith("http") ? text : `${base}${text}`
    this.search = ""
    this.searchParams = new URLSearchParams()
  }

  get href() {
    return this.toString()
  }

  toString() {
    return `${this.start}?${this.searchParams}&${this.search}`
  }
}

export const encodeURI = (text: string) => `${text}`
export const location = { ...unknown, origin: setting("") }
export const window = { ...unknown, fetch, location }
