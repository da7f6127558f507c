// Each generator's client lists products, completes a cart and calls a custom route.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { test } from "node:test"
import createClient from "openapi-fetch"
import { type Json, operations } from "./document.ts"
import type { paths } from "./generated/api.ts"
import { client as heyClient } from "./generated/hey-api/client.gen.ts"
import * as hey from "./generated/hey-api/sdk.gen.ts"
import { guest, keys, succeed, url } from "./store.ts"

const headers = { "x-publishable-api-key": keys.publishableKey }
const date = "2020-01-01"
const titles = (reply?: { products: { title?: string }[] }) => reply?.products.map((product) => product.title)
const { products } = await succeed(guest, "GET", "/store/products?order=title")

async function paidCart(): Promise<string> {
  const post = (path: string, body: Json) => succeed(guest, "POST", `/store/${path}`, body)
  const variant_id = products.find((it: Json) => it.handle === "ridge-tent").variants[0].id
  const { cart } = await post("carts", { email: "ada@example.com", items: [{ variant_id, quantity: 1 }], shipping_address: { country_code: "de" } })
  const { shipping_options } = await succeed(guest, "GET", `/store/shipping-options?cart_id=${cart.id}`)
  await post(`carts/${cart.id}/shipping-methods`, { option_id: shipping_options[0].id })
  const { payment_collection } = await post("payment-collections", { cart_id: cart.id })
  await post(`payment-collections/${payment_collection.id}/payment-sessions`, { provider_id: "pp_system_default" })
  return cart.id
}

const run = (cart: string, program: string, ...args: string[]): Json =>
  JSON.parse(execFileSync(program, [...args, url, keys.publishableKey, cart], { encoding: "utf8", env: { ...process.env, PYTHONPATH: "generated/python" } }))

const shoppers: Record<string, (cart: string) => Promise<Json>> = {
  async "openapi-typescript"(id) {
    const store = createClient<paths>({ baseUrl: url, headers })
    const list = async (query: paths["/store/products"]["get"]["parameters"]["query"]) => titles((await store.GET("/store/products", { params: { query } })).data)
    const { data } = await store.POST("/store/carts/{id}/complete", { params: { path: { id } } })
    return {
      byHandle: await list({ handle: ["ridge-tent"], limit: 15 }),
      since: await list({ "created_at[$gte]": date, order: "title" }),
      before: await list({ "created_at[$lt]": date }),
      order: data?.type === "order" && data.order?.id,
      brands: (await store.GET("/store/brands", { params: { query: { limit: 1 } } })).data?.brands.length,
    }
  },
  async "hey-api"(id) {
    heyClient.setConfig({ baseUrl: url, headers })
    const { data } = await hey.postStoreCartsByIdComplete({ path: { id } })
    return {
      byHandle: titles((await hey.getStoreProducts({ query: { handle: ["ridge-tent"], limit: 15 } })).data),
      since: titles((await hey.getStoreProducts({ query: { "created_at[$gte]": date, order: "title" } })).data),
      before: titles((await hey.getStoreProducts({ query: { "created_at[$lt]": date } })).data),
      order: data?.type === "order" && data.order?.id,
      brands: (await hey.getStoreBrands({ query: { limit: 1 } })).data?.brands.length,
    }
  },
  "openapi-python-client": async (cart) => run(cart, "python", "clients/shop.py"),
  "openapi-generator, Rust": async (cart) => run(cart, "../../target/tmp/rust-client/debug/shop"),
}

for (const [generator, shop] of Object.entries(shoppers)) {
  test(`${generator} gives a client that shops`, async () => {
    const { order, ...seen } = await shop(await paidCart())
    assert.match(order, /^order_/)
    assert.deepEqual(seen, { byHandle: ["Ridge Tent"], since: titles({ products }), before: [], brands: 1 })
  })
}

function texts(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile() && !it.name.endsWith(".pyc"))
  return files.map((it) => readFileSync(`${it.parentPath}/${it.name}`, "utf8"))
}

test("no generator drops an operation", () => {
  const count = (folder: string, pattern: RegExp) => texts(folder).flatMap((text) => text.match(pattern) ?? []).length
  const counts = [Object.keys(hey).length, count("generated/python/store/api", /^def sync_detailed/gm), count("generated/rust/src/apis", /^pub async fn/gm)]
  assert.deepEqual(counts, Array(3).fill(operations.length))
})

test("Kotlin and Dart have no empty model", () => {
  const [kotlin, dart] = [texts("generated/kotlin/src/main"), texts("generated/dart/lib")]
  assert.ok(kotlin.length > 500 && dart.length > 500)
  assert.deepEqual(kotlin.flatMap((text) => text.match(/^class \w+ \(\s*\)/m) ?? []), [])
  // A class may inherit all its fields, so those that it serializes count too.
  assert.deepEqual(dart.filter((text) => !/\bget (?!serializer)\w+;|yield r'|EnumClass/.test(text)).map((text) => text.match(/class \w+/)?.[0]), [])
})
