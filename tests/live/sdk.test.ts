// The manual's recipe for typed calls through Medusa's SDK. `tsc` checks this file before it runs.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { test } from "node:test"
import * as jsSdk from "@medusajs/js-sdk"
import { typed } from "./sdk.ts"
import { keys, unique, url } from "./store.ts"

// Under Node's rules, `tsc` takes the package's ES modules for CommonJS, and so misplaces the default export.
const Medusa = jsSdk.default as unknown as typeof jsSdk.default.default
const newSdk = () =>
  new Medusa({ baseUrl: url, publishableKey: keys.publishableKey, auth: { type: "jwt", jwtTokenStorageMethod: "memory" } })
const answers = (status: number) => (error: unknown) => error instanceof jsSdk.FetchError && error.status === status

test("the manual has this very recipe, in at most 20 lines", () => {
  const read = (file: string) => readFileSync(new URL(file, import.meta.url), "utf8")
  const recipe = read("sdk.ts").replace("./generated/api.ts", "./api")
  assert.ok(read("../../docs/clients.md").includes(recipe))
  assert.ok(recipe.trimEnd().split("\n").length <= 20)
})

test("a call has the SDK's login and key, its path, its query and its body", async () => {
  const sdk = newSdk()
  const call = typed(sdk.client)
  const name = unique()
  await assert.rejects(call("post", "/admin/brands", { body: { name } }), answers(401))

  await sdk.auth.login("user", "emailpass", keys.admin)
  const created = await call("post", "/admin/brands", { body: { name, tier: "premium" } })
  const { brand } = await call("get", "/store/brands/{handle}", { path: { handle: created.brand.handle } })
  const tier: "standard" | "premium" | undefined = brand.tier
  assert.deepEqual([brand.name, tier], [name, "premium"])
  // @ts-expect-error: a brand has no such field
  assert.equal(brand.colour, undefined)

  const { brands } = await call("get", "/admin/brands", { query: { limit: 1 } })
  assert.equal(brands.length, 1)
})

test("what the types refuse, the store refuses", async () => {
  const sdk = newSdk()
  const call = typed(sdk.client)
  await sdk.auth.login("user", "emailpass", keys.admin)
  // @ts-expect-error: there is no such tier
  await assert.rejects(call("post", "/admin/brands", { body: { name: unique(), tier: "gold" } }), answers(400))
  // @ts-expect-error: the body is missing
  await assert.rejects(call("post", "/admin/brands", {}), answers(400))
  // @ts-expect-error: the route has no such method
  await assert.rejects(call("put", "/admin/brands", {}), answers(404))
  // @ts-expect-error: the path's parameter is missing
  await assert.rejects(call("get", "/store/brands/{handle}", {}), answers(404))
})
