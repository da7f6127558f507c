// The official clients, at both generations of the protocol and on both transports.
import assert from "node:assert/strict"
import { test, type TestContext } from "node:test"
import * as stateless from "@modelcontextprotocol/client"
import { StdioClientTransport as StatelessStdio } from "@modelcontextprotocol/client/stdio"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { type Json, operations } from "./document.ts"
import { type Launch, launch, listen, mcpArguments } from "./server.ts"
import { admin, keys, newCustomer, succeed, unique } from "./store.ts"

interface Agent {
  listTools(): Promise<{ tools: { name: string }[] }>
  callTool(call: { name: string; arguments: Json }): Promise<Json>
}

const info = { name: "live-suite", version: "1" }

async function withHandshake(context: TestContext, server: Launch, overHttp: boolean): Promise<Agent> {
  const client = new Client(info)
  await client.connect(overHttp ? new StreamableHTTPClientTransport(await listen(context, server)) : new StdioClientTransport(server))
  context.after(() => client.close())
  return client
}

async function withoutHandshake(context: TestContext, server: Launch, overHttp: boolean): Promise<Agent> {
  const client = new stateless.Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } })
  await client.connect(overHttp ? new stateless.StreamableHTTPClientTransport(await listen(context, server)) : new StatelessStdio(server))
  context.after(() => client.close())
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28")
  return client
}

async function use(agent: Agent, name: string, input: Json): Promise<Json> {
  const result = await agent.callTool({ name, arguments: input })
  assert.ok(!result.isError, result.content[0].text)
  return result.structuredContent
}

for (const connect of [withHandshake, withoutHandshake]) {
  for (const overHttp of [false, true]) {
    const label = `${connect.name}, over ${overHttp ? "HTTP" : "stdio"}`

    test(`${label}: finds, describes and reads a core and a custom route`, async (context) => {
      const agent = await connect(context, launch(mcpArguments), overHttp)
      for (const [query, tool, filter, list, expected] of [
        ["list storefront products", "read_store_api", { handle: "ridge-tent" }, "products", "ridge-tent"],
        ["list brands", "read_admin_api", { tier: "premium", created_at: { $gte: "2020-01-01" } }, "brands", "northpine"],
      ] as const) {
        const [{ method, path }] = (await use(agent, "find_commerce_api", { query })).operations
        const { text } = await use(agent, "describe_commerce_api", { method, path })
        assert.ok(text.includes(`${Object.keys(filter)[0]}?:`) && text.includes(`${list}: `), text)
        const { body } = await use(agent, tool, { path, query: filter })
        assert.deepEqual(body[list].map((record: Json) => record.handle), [expected])
      }
    })

    test(`${label}: writes only with --allow-writes`, async (context) => {
      const name = unique()
      const write = { method: "POST", path: "/admin/brands", body: { name } }
      const count = async () => (await succeed(admin, "GET", `/admin/brands?q=${name}`)).count

      const reader = await connect(context, launch(mcpArguments), overHttp)
      assert.ok((await reader.listTools()).tools.every((tool) => !tool.name.startsWith("write")))
      await assert.rejects(use(reader, "write_admin_api", write))
      assert.equal(await count(), 0)

      const writer = await connect(context, launch([...mcpArguments, "--allow-writes"]), overHttp)
      await assert.rejects(use(writer, "write_admin_api", { ...write, body: { name, tier: "gold" } }), /body\.tier must be "standard"/)
      assert.equal((await use(writer, "write_admin_api", write)).status, 201)
      assert.equal(await count(), 1)
    })
  }
}

test("Medusa reads nested filters and lists as they were meant", async (context) => {
  const agent = await withHandshake(context, launch(mcpArguments), false)
  const { product } = await succeed(admin, "POST", "/admin/products", { title: "Comma", external_id: `${unique()},b`, options: [{ title: "Size", values: ["One"] }] })
  const handles = async (query: Json) =>
    (await use(agent, "read_admin_api", { path: "/admin/products", query: { ...query, fields: ["handle"], order: "handle" } }))
      .body.products.map((found: Json) => found.handle)
  // Inside `$or`, this route knows only `status` and `variants`, and drops any other field in silence.
  const $or = [{ status: ["rejected"] }, { status: ["draft"] }]
  assert.deepEqual(await handles({ $or, handle: ["ridge-tent", product.handle] }), [product.handle])
  assert.deepEqual(await handles({ handle: ["ridge-tent", "trail-kettle"], status: "published" }), ["ridge-tent", "trail-kettle"])
  assert.deepEqual(await handles({ created_at: { $lt: "2020-01-01" } }), [])
  assert.deepEqual(await handles({ external_id: [product.external_id] }), [product.handle])
  await succeed(admin, "DELETE", `/admin/products/${product.id}`)
})

test("a customer's token opens their routes, and no real token comes back", async (context) => {
  const customer = await newCustomer()
  const agent = await withHandshake(context, launch([...mcpArguments, "--allow-writes"], { MEDUSA_CUSTOMER_TOKEN: customer.token }), false)
  assert.equal((await use(agent, "read_store_api", { path: "/store/customers/me" })).body.customer.email, customer.email)

  const { invite } = await succeed(admin, "POST", "/admin/invites", { email: `${unique()}@example.com` })
  const replies = JSON.stringify([
    await use(agent, "read_admin_api", { path: `/admin/invites/${invite.id}` }),
    await use(agent, "read_admin_api", { path: "/admin/api-keys" }),
    await use(agent, "write_store_api", { method: "POST", path: "/auth/token/refresh" }),
  ])
  assert.ok(replies.includes(invite.email) && replies.includes("Storefront"), replies)
  for (const secret of [invite.token, keys.publishableKey, keys.secretKey, "eyJ"]) assert.ok(!replies.includes(secret), replies)
})

test("every operation is described within 8 KB", async (context) => {
  const agent = await withHandshake(context, launch(mcpArguments), false)
  for (const { name, method, path } of operations) {
    const { text } = await use(agent, "describe_commerce_api", { method, path })
    assert.ok(text.startsWith(`${name}\n`) && Buffer.byteLength(text) <= 8000 && !text.includes("// Page "), name)
  }
})

test("a list route is served whole as a catalog", async (context) => {
  const agent = await withoutHandshake(context, launch(["catalog", "--route", "/admin/products?status[]=published&limit=2"]), false)
  assert.equal((await use(agent, "catalog_stats", {})).total_records, 3)
  const filter = { min: { "variants.prices.amount": 50 }, max: { "variants.prices.amount": 100 } }
  assert.deepEqual((await use(agent, "catalog_query", { filter, fields: ["handle"] })).records, [{ handle: "wool-blanket" }])
})
