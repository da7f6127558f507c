// Real replies of every custom operation against the document.
import assert from "node:assert/strict"
import { test } from "node:test"
import { departures, follow, isCustom, type Json, operation, operations } from "./document.ts"
import { admin, type Caller, guest, newCustomer, type Options, stranger, succeed, unique, variable } from "./store.ts"

const customer = await newCustomer()

test("no reply of a custom operation breaks its schema", async (context) => {
  const faults: string[] = []
  const succeeded = new Set<string>()
  let replies = 0

  /** `values` fill the path's parameters, and a last one that starts with `?` is the query. */
  async function check(call: Caller, name: string, status: number, values: string[] = [], options?: Options): Promise<Json> {
    const target = operation(name)
    const rest = [...values]
    const reply = await call(target.method, target.path.replace(/\{\w+\}/g, () => rest.shift()!) + rest.join(""), options)
    assert.equal(reply.status, status, `${name}: ${JSON.stringify(reply.body)}`)
    faults.push(...departures(target, reply).map((fault) => `${name} ${status}: ${fault}`))
    if (status < 400) succeeded.add(name)
    replies += 1
    return reply.body
  }

  const [product] = (await succeed(admin, "GET", "/admin/products?handle=trail-kettle")).products
  const { product: unbranded } = await succeed(admin, "POST", "/admin/products", {
    title: unique(),
    options: [{ title: "Size", values: ["One"] }],
  })

  const { brand } = await check(admin, "POST /admin/brands", 201, [], { body: { name: unique(), product_ids: [unbranded.id] } })
  await check(admin, "POST /admin/brands", 400, [], { body: {} })
  await check(admin, "GET /admin/brands", 200)
  await check(stranger, "GET /admin/brands", 401)
  await check(admin, "GET /admin/brands/{id}", 200, [brand.id])
  await check(admin, "GET /admin/brands/{id}", 404, ["brand_none"])
  await check(admin, "POST /admin/brands/{id}", 200, [brand.id], { body: { description: "Tools", metadata: { a: 1 } } })
  const form = new FormData()
  form.set("logo", new Blob(["<svg/>"], { type: "image/svg+xml" }), "logo.svg")
  await check(admin, "POST /admin/brands/{id}/logo", 200, [brand.id], { body: form })
  await check(admin, "POST /admin/brands/{id}/logo", 400, [brand.id], { body: new FormData() })
  const { brand: seeded } = await check(guest, "GET /store/brands/{handle}", 200, ["northpine"])
  await check(guest, "GET /store/brands/{handle}", 404, ["none"])
  await check(guest, "GET /store/brands", 200)
  await check(stranger, "GET /store/brands", 400)
  await check(admin, "GET /admin/brands/{id}/products", 200, [seeded.id])
  await check(admin, "GET /admin/brands/{id}/products", 200, [brand.id])
  await check(admin, "GET /admin/brands/{id}/products", 404, ["brand_none"])
  await check(stranger, "GET /go/{handle}", 301, ["northpine"])
  await check(admin, "DELETE /admin/brands/{id}", 200, [brand.id])

  const body = { product_id: product.id, content: "Boils in a minute.", rating: 2 }
  await check(guest, "GET /store/products/{id}/reviews", 200, [unbranded.id])
  await check(guest, "POST /store/reviews", 401, [], { body })
  const { review } = await check(customer.call, "POST /store/reviews", 200, [], { body })
  await check(admin, "POST /admin/reviews/status", 200, [], { body: { ids: [review.id], status: "approved" } })
  await check(admin, "POST /admin/reviews/{id}/replies", 201, [review.id], { body: { content: "Thank you" } })
  // Medusa answers an uncaught zod error with a 500, so no validator stands behind the 400 of its write.
  assert.equal((await admin("POST", `/admin/reviews/${review.id}/replies`, { body: {} })).status, 500)
  assert.equal(follow(operation("POST /admin/reviews/{id}/replies").node.responses[400])["x-evidence"], "inferred")
  await check(admin, "GET /admin/reviews", 200, ["?status=approved&limit=5"])
  await check(admin, "GET /admin/reviews/{id}", 200, [review.id])
  await check(admin, "GET /admin/reviews/export", 200)
  await check(guest, "GET /store/products/{id}/reviews", 200, [product.id])
  await check(admin, "DELETE /admin/reviews/{id}", 204, [review.id])

  const wish = { body: { variant_id: product.variants[0].id, target_price: 19.5 } }
  await check(customer.call, "GET /store/wishlist", 200)
  const { item } = await check(customer.call, "POST /store/wishlist/items", 201, [], wish)
  await check(customer.call, "POST /store/wishlist/items", 201, [], { body: { variant_id: product.variants[1].id } })
  await check(customer.call, "POST /store/wishlist/items", 422, [], wish)
  await check(customer.call, "PATCH /store/wishlist", 200, [], { body: { name: "Birthday" } })
  await check(customer.call, "DELETE /store/wishlist/items/{item_id}", 200, [item.id])
  await check(customer.call, "DELETE /store/wishlist/items/{item_id}", 404, [item.id])

  const { email } = customer
  const headers = { "x-mailer-secret": variable("MAILER_SECRET") }
  await check(guest, "POST /store/newsletter", 201, [], { body: { email, topics: ["tents"] } })
  await check(guest, "POST /store/newsletter", 200, [], { body: { email, locale: "de" } })
  await check(guest, "POST /store/newsletter", 201, [], { body: { email: `${unique()}@example.com` } })
  await check(guest, "POST /store/newsletter", 400, [], { body: {} })
  await check(stranger, "POST /hooks/mailer", 202, [], { headers, body: { type: "unsubscribed", email } })
  await check(stranger, "POST /hooks/mailer", 400, [], { headers, body: { type: "opened" } })
  await check(stranger, "POST /hooks/mailer", 401, [], { body: {} })
  await check(admin, "GET /admin/newsletter/subscribers", 200)

  await check(admin, "GET /admin/reports/overview", 200)
  await check(admin, "GET /admin/reports/overview", 200, ["?days=-1"])
  await check(admin, "GET /admin/reports/overview", 500, ["?days=many"])
  await check(guest, "GET /store/currencies", 200)
  await check(stranger, "GET /feeds/products", 200)

  context.diagnostic(`${replies} replies of ${succeeded.size} operations`)
  assert.deepEqual([...new Set(faults)], [])
  assert.deepEqual([...succeeded].toSorted(), operations.filter(isCustom).map(({ name }) => name).toSorted())
})
