// Requests that our schemas accept and reject, against what the store's validators make of them.
import assert from "node:assert/strict"
import { test, type TestContext } from "node:test"
import { isCustom, type Json, type Operation, operations } from "./document.ts"
import { admin, type Caller, guest, newCustomer, type Reply, variable } from "./store.ts"
import { bodyTrials, queryTrials } from "./trials.ts"

const customer = await newCustomer()
const headers = { "x-mailer-secret": variable("MAILER_SECRET") }

/** Ids are made up, so a request that passes validation mostly ends in a 404. */
function isRefusedByValidator(operation: Operation, { status, body }: Reply): boolean {
  const isMedusas = (body.message ?? "").startsWith("Invalid request")
  return status === 400 && (isMedusas || (isCustom(operation) && !/already exists/.test(body.message)))
}

const callerFor = ({ path }: Operation): Caller => (path.startsWith("/admin") ? admin : customer.call)
const pathOf = ({ path }: Operation): string => path.replace(/\{\w+\}/g, "none_1")

async function compare(context: TestContext, chosen: Operation[]): Promise<{ tooNarrow: string[]; tooWide: string[]; sent: number }> {
  const [tooNarrow, tooWide]: string[][] = [[], []]
  let [sent, reached] = [0, 0]
  for (const operation of chosen) {
    const outcomes = []
    for (const trial of [...bodyTrials(operation), ...queryTrials(operation)]) {
      const reply = await callerFor(operation)(operation.method, pathOf(operation) + trial.query, { body: trial.body, headers })
      outcomes.push({ trial, reply, isRefused: isRefusedByValidator(operation, reply) })
    }
    // Some core routes look up the made-up id before their validator runs.
    if (!isCustom(operation) && !outcomes.some(({ isRefused }) => isRefused)) continue
    sent += outcomes.length
    reached += Number(outcomes.length > 0)
    for (const { trial, reply, isRefused } of outcomes) {
      const line = `${operation.name}${trial.query} ${JSON.stringify(trial.body) ?? ""}: ${reply.status} ${reply.body.message ?? ""}`
      if (trial.weAccept && isRefused) tooWide.push(line)
      // A `preprocess` that throws on a wrong type refuses with a 500.
      if (!trial.weAccept && ![400, 500].includes(reply.status)) tooNarrow.push(line)
    }
  }
  context.diagnostic(`${sent} requests to ${reached} operations: ${tooNarrow.length} refused only by us, ${tooWide.length} only by the store`)
  if (process.env.LIVE_VERBOSE) tooWide.forEach((line) => context.diagnostic(line))
  return { tooNarrow, tooWide, sent }
}

const core = operations.filter(
  (it) => !isCustom(it) && !it.node["x-feature-flag"] && /^\/(admin|store)\/(?!.*(subscribe|cloud))/.test(it.path)
)

test("an operation needs a login exactly where the document says so", async () => {
  const wrong = []
  for (const operation of [...operations.filter(isCustom), ...core]) {
    const ways: Json[] = operation.node.security
    const needsLogin = ways.length > 0 && ways.every((way) => Object.keys(way).some((name) => name !== "publishable_key"))
    const { status } = await guest(operation.method, pathOf(operation), { headers })
    if (needsLogin !== (status === 401)) wrong.push(`${operation.name}: ${status}`)
  }
  assert.deepEqual(wrong, [])
})

test("custom validators and our schemas agree on every request", async (context) => {
  const { tooNarrow, tooWide, sent } = await compare(context, operations.filter(isCustom))
  assert.deepEqual({ tooNarrow, tooWide }, { tooNarrow: [], tooWide: [] })
  assert.ok(sent >= 100, `only ${sent} requests were sent`)
})

test("our schemas refuse nothing that core's validators accept", async (context) => {
  const { tooNarrow, tooWide, sent } = await compare(context, core)
  assert.deepEqual(tooNarrow, [])
  // A `refine` is code, which no schema can state.
  assert.ok(sent >= 2000 && tooWide.length < sent / 20, `${tooWide.length} of ${sent} were refused only by the store`)
})
