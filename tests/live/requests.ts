// Requests to a live server.
import assert from "node:assert/strict"
import type { Json } from "./document.ts"

export function variable(name: string): string {
  const value = process.env[name]
  assert.ok(value, `${name} is not set; start the suite with tests/live/run`)
  return value
}

export interface Reply {
  status: number
  headers: Headers
  mediaType: string
  body: Json
}

export interface Options {
  body?: Json
  headers?: Record<string, string>
}

/** `headers` go with every request. */
export function callerAt(url: string, headers: Record<string, string>) {
  return async (method: string, path: string, options: Options = {}): Promise<Reply> => {
    const isJson = options.body !== undefined && !(options.body instanceof FormData)
    const response = await fetch(url + path, {
      method,
      headers: { ...headers, ...(isJson && { "content-type": "application/json" }), ...options.headers },
      body: isJson ? JSON.stringify(options.body) : options.body,
      redirect: "manual",
      signal: AbortSignal.timeout(60_000),
    })
    const mediaType = response.headers.get("content-type")?.split(";")[0] ?? ""
    const text = await response.text()
    return { status: response.status, headers: response.headers, mediaType, body: mediaType === "application/json" ? JSON.parse(text) : text }
  }
}

export type Caller = ReturnType<typeof callerAt>

/** The body of a request that must succeed. */
export async function succeed(call: Caller, method: string, path: string, body?: Json): Promise<Json> {
  const reply = await call(method, path, { body })
  assert.ok(reply.status < 300, `${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`)
  return reply.body
}
