// Real replies of core's operations against both documents.
import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { test } from "node:test"
import { gzipSync } from "node:zlib"
import * as accounts from "./core/accounts.ts"
import * as afterSales from "./core/after-sales.ts"
import * as catalog from "./core/catalog.ts"
import * as checkout from "./core/checkout.ts"
import { type Exchange, exchanges, surprises } from "./core/exchanges.ts"
import * as logistics from "./core/logistics.ts"
import * as marketing from "./core/marketing.ts"
import { makeMistakes } from "./core/mistakes.ts"
import * as orders from "./core/orders.ts"
import { startScenario } from "./core/round.ts"
import * as settings from "./core/settings.ts"
import { isCustom, load, operations, route } from "./document.ts"

const MIN_SUCCEEDED = 445
const scenarios = Object.entries({ ...catalog, ...logistics, ...marketing, ...checkout, ...orders, ...afterSales, ...accounts, ...settings })

for (let round = 0; round < Number(process.env.LIVE_ROUNDS ?? 1); round++) {
  for (const [index, [name, scenario]] of scenarios.entries()) {
    test(`round ${round + 1}: ${name}`, async () => {
      startScenario(round, index)
      await scenario().finally(() => assert.deepEqual(surprises.splice(0), []))
    })
  }
}

// Last, as some mistakes succeed: one links a deleted location to the shop, which breaks checkout.
test("writes are refused for unknown ids, wrong bodies and finished business", async (context) => {
  const statuses = await makeMistakes()
  const count = (status: number): number => statuses.filter((it) => it === status).length
  context.diagnostic([...new Set(statuses)].toSorted().map((status) => `${status}: ${count(status)}`).join(", "))
  assert.ok(count(400) >= 100 && count(404) >= 100)
})

test("most of core's operations succeeded", (context) => {
  if (process.env.LIVE_RECORD) {
    const rows = exchanges.map(({ method, url, body, reply: { status, mediaType, body: response } }) => {
      const request = body instanceof FormData ? null : (body ?? null)
      return `${JSON.stringify({ method, url, request, status, response: mediaType === "application/json" ? response : null })}\n`
    })
    writeFileSync(process.env.LIVE_RECORD, gzipSync(rows.join("")))
  }
  const succeeded = new Set(exchanges.filter(({ reply }) => reply.status < 300).map(({ method, url }) => route(method, url)))
  const core = operations.filter((it) => !isCustom(it))
  const missed = core.filter((it) => !succeeded.has(it)).map(({ name }) => name)
  context.diagnostic(`${exchanges.length} requests; ${core.length - missed.length} of ${core.length} operations succeeded`)
  if (process.env.LIVE_VERBOSE) missed.forEach((name) => context.diagnostic(`never succeeded: ${name}`))
  assert.ok(core.length - missed.length >= MIN_SUCCEEDED, missed.join("\n"))
})

/** One line for each fault of an operation, with the first request that showed it. */
function faults(file: string, chosen: Exchange[]): string[] {
  const document = load(file)
  const found = new Map<string, string>()
  // A 500 is a crash of Medusa, which is no part of an operation's contract.
  for (const { method, url, reply } of chosen.filter((it) => it.reply.status < 500)) {
    const target = document.route(method, url)
    for (const fault of target ? document.departures(target, reply) : ["the operation is not listed"]) {
      const line = `${target?.name ?? `${method} ${url}`} ${reply.status}: ${fault}`
      if (!found.has(line)) found.set(line, `${line} (${url})`)
    }
  }
  return [...found.values()]
}

test("no reply of core breaks its schema", () => {
  const found = faults("generated/openapi.json", exchanges)
  assert.equal(found.length, 0, found.join("\n"))
})

test("nor, for a call without `fields`, its schema under --default-fields", () => {
  const found = faults("generated/default-fields/openapi.json", exchanges.filter(({ url }) => !/[?&]fields=/.test(url)))
  assert.equal(found.length, 0, found.join("\n"))
})
