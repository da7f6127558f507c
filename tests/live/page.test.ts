// The curl lines of the docs page, as Chromium shows them, sent to the store by a shell.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { after, test } from "node:test"
import { fileURLToPath } from "node:url"
import { documentFile } from "./document.ts"
import { keys, newCustomer, stranger, succeed, url, variable } from "./store.ts"

/** How Medusa's validators open their refusals. */
const REFUSAL = /^Invalid request: /
/** Each has a `refine`, which no schema states. */
const BEYOND_THE_SCHEMA = [
  "POST /admin/draft-orders/{id}/edit/items",
  "POST /admin/products/{id}",
  "POST /admin/promotions/{id}",
  "POST /admin/shipping-options",
  "POST /admin/shipping-options/{id}",
  "POST /admin/tax-regions",
]

const folder = mkdtempSync(join(tmpdir(), "page-"))
after(() => rmSync(folder, { recursive: true }))
writeFileSync(join(folder, "file"), "Product Handle,Product Title\nmug,Mug\n")
execFileSync(variable("OAS_EXTRACT"), ["docs", "--spec", documentFile, "--out", folder])
const browse = fileURLToPath(new URL("../tools/browse.js", import.meta.url))
const seen = execFileSync("node", [browse, join(folder, "index.html")], {
  input: '[{"examples":true}]',
  maxBuffer: 2 ** 28,
})
const views: { method: string; path: string; tabs: { curl: string } }[] = JSON.parse(String(seen)).steps[0]
const lines = new Map(views.map((it) => [`${it.method} ${it.path}`, it.tabs.curl]))

const customer = await newCustomer()
const admin = await succeed(stranger, "POST", "/auth/user/emailpass", keys.admin)

/** Fills in the blanks as a reader would. An id stays a blank, and so names no record. */
function send(name: string): { status: number; body: string } {
  const line = (lines.get(name) ?? "")
    .replace("'http://localhost:9000/", `'${url}/`)
    .replace("{token}", name.includes(" /admin") ? admin.token : customer.token)
    .replace("{credentials}", btoa(`${keys.secretKey}:`))
    .replace("x-publishable-api-key: {key}", `x-publishable-api-key: ${keys.publishableKey}`)
  assert.ok(line.split("\n")[0]?.includes(`'${url}/`), line)
  const flags = "--silent --noproxy '*' --max-time 30 --write-out '\\n%{http_code}'"
  const output = execFileSync("sh", ["-c", `${line} ${flags}`], { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 26 })
  return { status: Number(output.slice(-3)), body: output.slice(0, -4) }
}

test("the lines for logins register a customer and log in", () => {
  for (const step of ["/register", "", "/reset-password"]) {
    const { status, body } = send(`POST /auth/{actor_type}/{auth_provider}${step}`)
    assert.ok(status < 300, `${step}: ${body}`)
  }
})

test("the line for an upload sends a file", () => {
  assert.equal(JSON.parse(send("POST /admin/uploads").body).files.length, 1)
})

test("no validator refuses a line", (context) => {
  // A stream has no end, and Cloud's routes call another host.
  const names = [...lines.keys()].filter((it) => !/\/subscribe$| \/cloud\//.test(it))
  const replies = names.map((name) => ({ name, ...send(name) }))
  const refused = replies.filter(
    (it) => it.status === 400 && it.body.startsWith("{") && REFUSAL.test(JSON.parse(it.body).message),
  )
  const successes = replies.filter((it) => it.status < 300).length
  context.diagnostic(`${names.length} lines, ${successes} successes`)
  for (const it of refused) context.diagnostic(`${it.name}: ${it.body}`)
  assert.deepEqual(refused.map((it) => it.name).sort(), BEYOND_THE_SCHEMA)
  assert.ok(successes >= 180, `${successes}`)
})
