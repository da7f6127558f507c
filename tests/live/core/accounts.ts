// Customers, users, keys and logins.
import { createHmac } from "node:crypto"
import type { Json } from "../document.ts"
import { caller, keys, unique, url } from "../store.ts"
import { admin, type Client, client, create, remove, stranger } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { address, email, lookUp, person, sales_channel_id } from "./shop.ts"

const bearer = (token: string, prefix = "/"): Client =>
  client(caller({ authorization: `Bearer ${token}`, "x-publishable-api-key": keys.publishableKey }), prefix)
const newLogin = () => ({ email: email(), password: crypto.randomUUID() })
const profile = (): Json => ({ ...person(), ...details({ company_name: "Berg KG" }) })
const namedAddress = (): Json => ({ ...address(), ...optional({ address_name: "Home", is_default_shipping: true }) })

export async function customers(): Promise<void> {
  const id = await create("customers", { email: email(), ...profile() })
  const group = await create("customer-groups", { name: unique(), ...details() })
  await admin.post(`customer-groups/${group}/customers`, { add: [id] })
  for (const change of ["remove", "add"]) await admin.post(`customers/${id}/customer-groups`, { [change]: [group] })
  const addresses = `customers/${id}/addresses`
  await admin.post(addresses, namedAddress())
  const home = `${addresses}/${(await admin.get(addresses)).addresses[0].id}`
  await admin.get(home)
  await admin.post(home, namedAddress())
  await admin.get(`customers/${id}`)
  await remove(home, `customer-groups/${group}`, `customers/${id}`)
}

export async function customerAccounts(): Promise<void> {
  const login = newLogin()
  const { token } = await stranger.post("auth/customer/emailpass/register", login)
  await bearer(token).post("store/customers", { email: login.email, ...profile() })
  await stranger.expect(401, "POST", "auth/customer/emailpass/register", login)
  await stranger.expect(401, "POST", "auth/customer/emailpass", { ...login, password: "wrong" })
  const me = bearer((await stranger.post("auth/customer/emailpass", login)).token)
  await me.post("store/customers/me", profile())
  const addresses = "store/customers/me/addresses"
  await me.post(addresses, namedAddress())
  const home = `${addresses}/${(await me.get(addresses)).addresses[0].id}`
  await me.get(home)
  await me.post(home, namedAddress())
  await me.get("store/customers/me")
  await me.delete(home)

  await stranger.get("auth/customer/providers")
  await stranger.expect(401, "GET", "auth/customer/emailpass")
  await stranger.post("auth/customer/emailpass/reset-password", { identifier: login.email })
  await me.post("auth/token/refresh")
  await me.post("auth/verification/request", { entity_id: login.email, entity_type: "email", ...details() })
  await me.expect(400, "POST", "auth/verification/confirm", { code: "wrong" })
  await me.post("auth/session")
  const session = await fetch(`${url}/auth/session`, { method: "POST", headers: { authorization: `Bearer ${token}` } })
  await client(caller({ cookie: session.headers.getSetCookie()[0].split(";")[0] }), "/").delete("auth/session")
}

/** The code that an authenticator app shows for a base32 secret (RFC 6238). */
function oneTimeCode(secret: string): string {
  const bits = [...secret].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0")).join("")
  const key = Buffer.from(bits.match(/.{8}/g)!.map((byte) => parseInt(byte, 2)))
  const counter = Buffer.alloc(8)
  counter.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)))
  const digest = createHmac("sha1", key).update(counter).digest()
  return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0")
}

export async function secondFactors(): Promise<void> {
  const login = newLogin()
  const me = bearer((await stranger.post("auth/customer/emailpass/register", login)).token)
  const { mfa_factor, secret } = await me.post("auth/mfa/factors", { provider: "totp", ...details({ label: "Phone", issuer: "Demo" }) })
  const factor = `auth/mfa/factors/${mfa_factor.id}`
  await me.get("auth/mfa/factors")
  const verified = await me.post(`${factor}/verify`, { code: oneTimeCode(secret) })
  const { recovery_codes } = await (verified.token ? bearer(verified.token) : me).post("auth/mfa/recovery-codes")
  const { token, mfa_challenge } = await stranger.post("auth/customer/emailpass", login)
  const passed = await bearer(token).post(`auth/mfa/challenges/${mfa_challenge.id}/verify`, { method: "recovery_code", code: recovery_codes[0] })
  await bearer(passed.token).get("auth/mfa/factors")
  await bearer(passed.token).delete(factor, { method: "recovery_code", code: recovery_codes[1] })
}

export async function users(): Promise<void> {
  const login = newLogin()
  const name = optional({ first_name: "Ada", last_name: "Berg" })
  const invite = `invites/${(await admin.post("invites", { email: login.email, ...details() })).invite.id}`
  await admin.get("invites")
  await admin.post(`${invite}/resend`)
  await admin.get(invite)
  const invited = bearer((await stranger.post("auth/user/emailpass/register", login)).token, "/admin/")
  await invited.expect(401, "POST", "invites/accept?token=wrong", {})
  const { user } = await invited.post(`invites/accept?token=${(await lookUp(invite)).invite.token}`, name)
  await admin.expect(400, "POST", "invites", { email: login.email })

  const me = bearer((await stranger.post("auth/user/emailpass", login)).token, "/admin/")
  await me.post("users/me", name)
  await admin.post(`users/${user.id}`, { ...name, ...details({ avatar_url: "https://example.com/ada.png" }) })
  await me.get("users/me")
  for (const path of ["users", `users/${user.id}`, `users/${user.id}/auth-providers`]) await admin.get(path)
  await me.expect(400, "DELETE", `users/${user.id}`)
  const { token } = await admin.post(`users/${user.id}/reset-password`)
  await bearer(token).post("auth/user/emailpass/update", newLogin())
  await remove(`users/${user.id}`, `invites/${(await admin.post("invites", { email: email() })).invite.id}`)
}

export async function apiKeys(): Promise<void> {
  for (const type of ["publishable", "secret"]) {
    const key = `api-keys/${await create("api-keys", { title: unique(), type }, { title: unique() })}`
    await admin.expect(type === "secret" ? 400 : 200, "POST", `${key}/sales-channels`, { add: [sales_channel_id] })
    await admin.expect(400, "DELETE", key)
    await admin.post(`${key}/revoke`)
    await admin.delete(key)
  }
}
