// A client that openapi-typescript generated from the document. `tsc` checks this file before it runs.
import assert from "node:assert/strict"
import { test } from "node:test"
import createClient from "openapi-fetch"
import type { paths } from "./generated/api.ts"
import { keys, unique, url } from "./store.ts"

const storefront = createClient<paths>({ baseUrl: url, headers: { "x-publishable-api-key": keys.publishableKey } })
const backOffice = createClient<paths>({ baseUrl: url, headers: { authorization: `Basic ${btoa(`${keys.secretKey}:`)}` } })

test("reads a core route, with a nested filter", async () => {
  const query = { handle: "ridge-tent", created_at: { $gte: "2020-01-01" } }
  const { data } = await storefront.GET("/store/products", { params: { query } })
  const titles: string[] | undefined = data?.products.map((product) => product.title)
  assert.deepEqual(titles, ["Ridge Tent"])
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
