// Requests to the live store, as its administrator or as one of its customers.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import type { Json } from "./document.ts"

export function variable(name: string): string {
  const value = process.env[name]
  assert.ok(value, `${name} is not set; start the suite with tests/live/run`)
  return value
}

export const url = variable("MEDUSA_BACKEND_URL")
export const keys: { publishableKey: string; secretKey: string; admin: { email: string; password: string } } =
  JSON.parse(readFileSync(variable("LIVE_KEYS"), "utf8"))

export interface Reply {
  status: number
  mediaType: string
  body: Json
}

export interface Options {
  body?: Json
  headers?: Record<string, string>
}

/** `headers` go with every request. */
export function caller(headers: Record<string, string>) {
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
    return { status: response.status, mediaType, body: mediaType === "application/json" ? JSON.parse(text) : text }
  }
}

export type Caller = ReturnType<typeof caller>

/** The body of a request that must succeed. */
export async function succeed(call: Caller, method: string, path: string, body?: Json): Promise<Json> {
  const reply = await call(method, path, { body })
  assert.ok(reply.status < 300, `${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`)
  return reply.body
}

const publishable = { "x-publishable-api-key": keys.publishableKey }
export const stranger = caller({})
export const guest = caller(publishable)
export const admin = caller({
  authorization: `Bearer ${(await succeed(stranger, "POST", "/auth/user/emailpass", keys.admin)).token}`,
})

export async function newCustomer(): Promise<{ call: Caller; token: string; email: string }> {
  const login = { email: `${crypto.randomUUID()}@example.com`, password: crypto.randomUUID() }
  const withToken = (token: string) => caller({ ...publishable, authorization: `Bearer ${token}` })
  const registration = await succeed(stranger, "POST", "/auth/customer/emailpass/register", login)
  await succeed(withToken(registration.token), "POST", "/store/customers", { email: login.email })
  const { token } = await succeed(stranger, "POST", "/auth/customer/emailpass", login)
  return { call: withToken(token), token, email: login.email }
}

/** A word that no earlier run has used, for names that must be unique. */
export const unique = (): string => `n${crypto.randomUUID().slice(0, 8)}`
