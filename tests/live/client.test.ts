// Clients that openapi-typescript generated from the documents. `tsc` checks this file before it runs.
import assert from "node:assert/strict"
import { test } from "node:test"
import createClient from "openapi-fetch"
import type { paths } from "./generated/api.ts"
import type { paths as defaultPaths } from "./generated/default-fields/api.ts"
import { keys, unique, url } from "./store.ts"

const asStorefront = { baseUrl: url, headers: { "x-publishable-api-key": keys.publishableKey } }
const storefront = createClient<paths>(asStorefront)
const backOffice = createClient<paths>({ baseUrl: url, headers: { authorization: `Basic ${btoa(`${keys.secretKey}:`)}` } })

test("a default field is promised only under --default-fields, as `fields` can take it away", async () => {
  const usual = await createClient<defaultPaths>(asStorefront).GET("/store/regions")
  assert.ok(usual.data)
  const promised: string = usual.data.regions[0].name
  const chosen = await storefront.GET("/store/regions", { params: { query: { fields: "id" } } })
  assert.ok(chosen.data)
  // @ts-expect-error: it may be missing
  const missing: string = chosen.data.regions[0].name
  assert.deepEqual([typeof promised, missing], ["string", undefined])
})

test("writes through a typed custom route, and reads through one with no annotations", async () => {
  const name = unique()
  const created = await backOffice.POST("/admin/brands", { body: { name } })
  assert.ok(created.data)
  const { data } = await storefront.GET("/store/brands/{handle}", { params: { path: { handle: created.data.brand.handle } } })
  const tier: "standard" | "premium" | undefined = data?.brand.tier
  assert.deepEqual([data?.brand.name, tier], [name, "standard"])
})

test("what the types refuse, the store refuses", async () => {
  // @ts-expect-error: there is no such tier
  const { response } = await backOffice.POST("/admin/brands", { body: { name: unique(), tier: "gold" } })
  assert.equal(response.status, 400)
})
