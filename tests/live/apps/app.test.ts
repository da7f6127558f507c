// The document of an Express, Fastify, Hono or Next.js app, against that app. `run-apps` says which.
import assert from "node:assert/strict"
import { test } from "node:test"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { departures, documentFile, follow, type Json, type Operation, operations, route, violations } from "../document.ts"
import { variable } from "../requests.ts"
import { plain } from "../samples.ts"
import { bodyTrials, queryParameters, queryTrials } from "../trials.ts"
import { type Exchange, type Headers, type Scenario, start } from "./app.ts"

const name = variable("LIVE_APP")
const scenario: Scenario = (await import(`./${name}.ts`)).default
const { baseUrl, caller, exchanges } = await start(name, scenario)
await scenario.play(caller)

const played = [...exchanges]
const succeeded = ({ reply }: Exchange): boolean => reply.status < 400
const successesOf = (operation: Operation): Exchange[] => played.filter((it) => succeeded(it) && route(it.method, it.url) === operation)
/** Each operation with its first call that succeeded. */
const examples = operations.flatMap((operation) => successesOf(operation).slice(0, 1).map((example) => ({ operation, example })))
const assertNone = (faults: string[]): void => assert.deepEqual([...new Set(faults)], [])

test(`${name}: the document lists the routes that the app serves, and no others`, () => {
  const unlisted = played.filter((it) => !route(it.method, it.url)).map((it) => `${it.method} ${it.url} is not listed`)
  const unserved = operations.filter((it) => !successesOf(it).length).map((it) => `${it.name} never succeeded`)
  assertNone([...unlisted, ...unserved])
})

// A document that says nothing would pass every other test.
test(`${name}: the fields of requests and replies are named`, () => {
  const unnamed = (schema: Json, value: Json): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => unnamed(plain(schema).items, item))
    const keys = value instanceof FormData ? [...value.keys()] : Object.keys(value ?? {})
    const cases: Json[] = follow(schema)?.anyOf ?? follow(schema)?.oneOf ?? [schema]
    return keys.filter((key) => !cases.some((it) => key in plain(it).properties))
  }
  const faults = examples.flatMap(({ operation, example: { body, reply } }) => {
    const [request]: Json[] = Object.values(follow(operation.node.requestBody)?.content ?? {})
    const response = follow(operation.node.responses[reply.status])?.content?.["application/json"]
    const keys = successesOf(operation).flatMap((it) => [...new URLSearchParams(it.url.split("?")[1]).keys()])
    return [
      ...keys.filter((key) => !queryParameters(operation).some((it) => it.name === key)).map((key) => `query.${key}`),
      ...unnamed(request?.schema, body).map((key) => `body.${key}`),
      ...(reply.mediaType === "application/json" ? unnamed(response?.schema, reply.body).map((key) => `reply.${key}`) : []),
    ].map((place) => `${operation.name}: ${place}`)
  })
  assertNone(faults)
})

/** Of the caller's headers, those that one way in asks for. */
function credentialsFor(way: Json, headers: Headers): Headers {
  const schemes = Object.keys(way).map((scheme) => follow({ $ref: `#/components/securitySchemes/${scheme}` }))
  const asksFor = (scheme: Json, header: string, value: string): boolean => {
    if (scheme.in === "cookie") return header === "cookie" && value.startsWith(`${scheme.name}=`)
    if (scheme.in === "header") return header === scheme.name.toLowerCase()
    return header === "authorization" && value.toLowerCase().startsWith(`${scheme.scheme} `)
  }
  return Object.fromEntries(Object.entries(headers).filter(([header, value]) => schemes.some((it) => asksFor(it, header, value))))
}

test(`${name}: an operation needs a login exactly where the document says so, and of that kind`, async () => {
  const faults = []
  for (const { operation, example } of examples) {
    const isRefused = async (headers: Headers) => (await caller(headers)(example.method, example.url, { body: example.body })).status === 401
    const ways: Json[] = operation.node.security ?? []
    const needsLogin = ways.length > 0 && ways.every((way) => Object.keys(way).length > 0)
    if (needsLogin !== (await isRefused({}))) faults.push(`${operation.name} needs ${needsLogin ? "no" : "a"} login`)
    for (const way of needsLogin ? ways : []) {
      if (await isRefused(credentialsFor(way, example.headers))) faults.push(`${operation.name} is not opened by ${Object.keys(way)}`)
    }
    await isRefused(Object.fromEntries(Object.entries(example.headers).map(([header, value]) => [header, `${value}-forged`])))
  }
  assertNone(faults)
})

/** Why the document refuses a request. */
function objections(operation: Operation, { url, body }: Exchange): string[] {
  const request = follow(operation.node.requestBody)
  const query = new URLSearchParams(url.split("?")[1])
  const ofQuery = queryParameters(operation).filter(({ name, required, schema }) => {
    const texts = query.getAll(name)
    const readings = [texts, texts.map(Number)].flatMap((values): Json[] => (values.length > 1 ? [values] : [values, values[0]]))
    return texts.length ? readings.every((value) => violations(schema, value).length) : required
  })
  const ofBody = (): string[] => {
    if (body === undefined) return request?.required ? ["a body is required"] : []
    const content = request?.content[body instanceof FormData ? "multipart/form-data" : "application/json"]
    if (!content) return ["the body's media type is not listed"]
    return body instanceof FormData ? [] : violations(content.schema, body).map((it) => `body${it.instancePath} ${it.message}`)
  }
  return [...ofQuery.map((it) => `query.${it.name}`), ...ofBody()]
}

/** Ajv turns `null` into a value of the field's type, and the document marks such a field. */
function hasCoercedNull({ node }: Operation, body: Json): boolean {
  const fields = plain(follow(node.requestBody)?.content["application/json"]?.schema ?? {}).properties ?? {}
  return Object.entries(body ?? {}).some(([key, value]) => value === null && follow(fields[key])?.["x-coerced"])
}

test(`${name}: a request that succeeds passes our schemas`, async (context) => {
  const faults = operations.flatMap((operation) => successesOf(operation).flatMap((it) => objections(operation, it).map((why) => `${operation.name}: ${why}`)))
  let sent = 0
  for (const { operation, example } of examples) {
    for (const { query, body, weAccept } of [bodyTrials, queryTrials].flatMap((trials) => trials(operation, () => true))) {
      const { status } = await caller(example.headers)(example.method, example.url.split("?")[0] + query, { body })
      const isWrong = weAccept ? [400, 422].includes(status) : status < 400 && !hasCoercedNull(operation, body)
      if (isWrong) faults.push(`${operation.name}${query} ${JSON.stringify(body) ?? ""}: ${status}`)
      sent += 1
    }
  }
  context.diagnostic(`${sent} requests on and past the limits`)
  assertNone(faults)
  assert.ok(sent >= 50, `only ${sent} requests were sent`)
})

test(`${name}: an agent gets through MCP what a direct call gets`, async (context) => {
  const reads = examples.map(({ example }) => example).filter(({ method }) => method === "GET")
  const loginOf = ({ headers }: Exchange): string => Object.entries(headers)[0]?.join(": ") ?? ""
  for (const login of new Set(reads.map(loginOf))) {
    const agent = new Client({ name: "live-suite", version: "1" })
    const env = { API_BASE_URL: baseUrl, API_HEADER: login }
    await agent.connect(new StdioClientTransport({ command: variable("OAS_EXTRACT"), args: ["mcp", "--spec", documentFile], env }))
    context.after(() => agent.close())
    for (const { url, headers } of reads.filter((it) => loginOf(it) === login)) {
      const { pathname: path, searchParams } = new URL(url, baseUrl)
      const values = (key: string): Json => (searchParams.getAll(key).length > 1 ? searchParams.getAll(key) : searchParams.get(key))
      const query = Object.fromEntries([...searchParams.keys()].map((key) => [key, values(key)]))
      const direct = await caller(headers)("GET", url)
      const result: Json = await agent.callTool({ name: "read_api", arguments: { path, query } })
      assert.match(result.content[0].text, new RegExp(`^\\{"status":${direct.status}`), url)
      if (searchParams.size) assert.deepEqual(result.structuredContent.body, direct.body, url)
    }
  }
})

// Last, so that it judges the replies to the other tests too.
test(`${name}: every reply has a listed status and passes its schema`, (context) => {
  context.diagnostic(`${exchanges.length} replies of ${operations.length} operations`)
  const faults = exchanges.flatMap(({ method, url, reply }) => {
    const operation = route(method, url)
    return operation ? departures(operation, reply).map((why) => `${operation.name} ${reply.status}: ${why}`) : []
  })
  assertNone(faults)
})
