// Sends each case's `requests.yaml` to its app, and holds what happens against its document.
import assert from "node:assert/strict"
import { execFileSync, fork } from "node:child_process"
import { once } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { setTimeout } from "node:timers/promises"
import { Ajv2020 } from "ajv/dist/2020.js"
import formats from "ajv-formats"
import { parse } from "yaml"
import { compile, type Files, readCase, writeProject } from "./project.ts"
import { filled, surroundings, type Values } from "./surroundings.ts"

// oxlint-disable-next-line no-explicit-any -- documents and replies are free-form JSON
type Json = any

interface Exchange {
  /** Such as `GET /hives/$id`. */
  send: string
  body?: Json
  headers?: Record<string, string>
  /** Any success, where it is left out. */
  status?: number
  /** Names for values of the reply, by their dotted paths. Later requests have them as `$name`. */
  keep?: Record<string, string>
}

const { OAS_EXTRACT = "", ONLY = "", POSTGRES_PORT, MONGO_PORT } = process.env
const cases = join(import.meta.dirname, "../cases/libraries")
/** An app may still be making its tables when it starts to listen. */
const SETTLING_MS = 500

/** Gives the addresses of empty databases. `setup.sql` is run on PostgreSQL's. */
function databases(name: string, files: Files): Record<string, string> {
  const server = `postgres://cases@127.0.0.1:${POSTGRES_PORT}`
  const psql = (database: string, input: string) => execFileSync("psql", ["-qX", "-v", "ON_ERROR_STOP=1", `${server}/${database}`], { input })
  psql("postgres", `CREATE DATABASE "${name}"`)
  psql(name, files.get("setup.sql") ?? "")
  return { DATABASE_URL: `${server}/${name}`, MONGO_URL: `mongodb://127.0.0.1:${MONGO_PORT}/${name}` }
}

/** Whether a request has what a security scheme names. */
function carries(headers: Values, scheme: Json): boolean {
  if (scheme.type === "http") return headers.authorization?.toLowerCase().startsWith(`${scheme.scheme} `)
  if (scheme.in === "cookie") return headers.cookie.split("; ").some((it) => it.startsWith(`${scheme.name}=`))
  return Boolean(headers[scheme.name.toLowerCase()])
}

/** The server also takes such a value in other forms. */
const withCoercions = (node: Json): Json => JSON.parse(JSON.stringify(node ?? {}), (_, it) => (it?.["x-coerced"] ? {} : it))

function judgeBy(document: Json) {
  const ajv = new Ajv2020({ strict: false, allErrors: true, logger: false })
  formats.default(ajv)
  const follow = (node: Json): Json => node?.$ref?.split("/").slice(1).reduce((parent: Json, key: string) => parent[key], document) ?? node
  function check(holder: Json, value: unknown, what: string): void {
    const schema = follow(holder)?.content?.["application/json"]?.schema ?? {}
    assert.ok(ajv.validate({ ...schema, components: document.components }, value), `${what} ${JSON.stringify(value)}: ${ajv.errorsText()}`)
  }
  return ({ send, body, headers = {} }: Exchange, status: number, reply: unknown): void => {
    const [method, url] = send.split(" ")
    const fits = (path: string) => new RegExp(`^${path.replace(/\{path\}$/, ".+").replace(/\{\w+\}/g, "[^/?]+")}(\\?|$)`).test(url)
    // A fixed segment sorts before a parameter.
    const operations = Object.keys(document.paths).filter(fits).toSorted().map((path) => document.paths[path][method.toLowerCase()])
    const operation = operations.find(Boolean)
    assert.ok(operation, `${send} is not in the document`)
    const listed = operation.responses[status] ?? operation.responses.default
    assert.ok(listed || status >= 500, `${send} gave ${status}, which is not listed`)
    if (reply !== undefined) check(listed, reply, `${send} gave`)
    if (status < 400 && body !== undefined) check(withCoercions(follow(operation.requestBody)), body, `${send} took`)
    const isTaken = (way: Json) => Object.keys(way).every((name) => carries(headers, document.components.securitySchemes[name]))
    if (status < 300 && operation.security?.length) assert.ok(operation.security.some(isTaken), `${send} got in by a way that is not listed`)
  }
}

async function exchangeAll(port: number, exchanges: Exchange[], given: Values, judge: ReturnType<typeof judgeBy>): Promise<void> {
  const kept = { ...given }
  const cookies = new Map<string, string>()
  for (const written of exchanges) {
    const exchange = filled(written, kept)
    const [method, url] = exchange.send.split(" ")
    const body = exchange.body === undefined ? undefined : JSON.stringify(exchange.body)
    const headers = { ...(body && { "content-type": "application/json" }), cookie: [...cookies.values()].join("; "), ...exchange.headers }
    const response = await fetch(`http://127.0.0.1:${port}${url}`, { method, headers, body, redirect: "manual" })
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0])
    const text = await response.text()
    assert.ok(exchange.status ? response.status === exchange.status : response.ok, `${exchange.send} gave ${response.status}: ${text}`)
    const reply = text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined
    judge({ ...exchange, headers }, response.status, reply)
    for (const [name, path] of Object.entries(exchange.keep ?? {})) kept[name] = path.split(".").reduce((it, key) => it[key], reply)
  }
}

for (const file of readdirSync(cases).filter((it) => it.includes(ONLY))) {
  const [name, files] = [file.replace(/\.txt$/, ""), readCase(join(cases, file))]
  const requests = files.get("requests.yaml") ?? ""
  test(name, { skip: !requests && "it has no requests.yaml", timeout: 180_000 }, async (context) => {
    const folder = join(import.meta.dirname, "generated", name)
    writeProject(files, folder)
    execFileSync(OAS_EXTRACT, [folder, "--base", "none", "--out", join(folder, "out"), "--cache-dir", join(folder, "../cache")], { stdio: "pipe" })
    const judge = judgeBy(JSON.parse(readFileSync(join(folder, "out/openapi.json"), "utf8")))
    const given = await surroundings(parse(files.get("mock.yaml") ?? "[]"), context)
    const env = { PATH: process.env.PATH, ...filled(parse(files.get("env.yaml") ?? "{}"), given), ...databases(name, files) }
    const app = fork(join(import.meta.dirname, "serve.ts"), compile(files, folder), { cwd: folder, env, execArgv: [] })
    context.after(() => app.kill())
    const [port] = await Promise.race([once(app, "message"), once(app, "exit").then(() => [])])
    assert.ok(port, "the app ended before it listened")
    await setTimeout(SETTLING_MS)
    await exchangeAll(port, parse(requests), given, judge)
  })
}
