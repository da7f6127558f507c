// Requests to the live store, as its administrator or as one of its customers.
import { readFileSync } from "node:fs"
import { type Caller, callerAt, succeed, variable } from "./requests.ts"

export * from "./requests.ts"

export const url = variable("MEDUSA_BACKEND_URL")
export const keys: { publishableKey: string; secretKey: string; admin: { email: string; password: string } } =
  JSON.parse(readFileSync(variable("LIVE_KEYS"), "utf8"))

export const caller = (headers: Record<string, string>): Caller => callerAt(url, headers)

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
