// Usage: node express.cjs PROJECT
// Serves the project's handlers with Express, calls each many times, and prints where a request
// that succeeded or a reply goes against PROJECT/out/openapi.json.

const fs = require("node:fs")
const http = require("node:http")
const { createRequire } = require("node:module")
const path = require("node:path")

const read = (file) => fs.readFileSync(path.join(process.argv[2], file), "utf8")
const fromStore = createRequire(path.join(read("modules.txt"), "index.js"))
const express = fromStore("express")
const Ajv = fromStore("ajv/dist/2020")
const document = JSON.parse(read("out/openapi.json"))
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false })
const agent = new http.Agent({ keepAlive: true })

const REQUESTS = 24
const CHOICES = {
  text: ["", "w", "word"],
  count: [0, 3],
  flag: [true, false],
  kind: ["red", "blue", "green"],
  box: [{}, { size: 2 }],
  tags: [[], ["p"], ["p", "q", "r"], ["p", "q", "r", "s", "t"]],
}

let seed = 1
function pick(choices) {
  seed = (seed * 48271) % 2147483647
  return [undefined, ...choices][seed % (choices.length + 1)]
}

function post(port, url, body) {
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path: url, method: "POST", agent, headers: { "content-type": "application/json" } }
    const request = http.request(options, async (reply) => {
      resolve({ status: reply.statusCode, sent: JSON.parse(Buffer.concat(await reply.toArray())) })
    })
    request.on("error", reject).end(JSON.stringify(body))
  })
}

const validators = new Map()
function faultOf(schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components: document.components }))
  const validate = validators.get(schema)
  return validate(value) ? null : ajv.errorsText(validate.errors)
}

const resolved = (holder) => document.components?.responses?.[holder?.$ref?.split("/").pop()] ?? holder
const jsonOf = (holder) => resolved(holder)?.content?.["application/json"]?.schema
const casesOf = (schema) => (schema?.anyOf ? schema.anyOf.flatMap(casesOf) : [schema ?? {}])

// For each plain value in a reply, whether the schema gives it a type.
function typings(schemas, value) {
  const cases = schemas.flatMap(casesOf).map((it) => document.components?.schemas?.[it.$ref?.split("/").pop()] ?? it)
  if (value === null || typeof value !== "object") return [cases.length > 0 && cases.every((it) => it.type)]
  const inner = (key) => cases.map((it) => (Array.isArray(value) ? it.items : it.properties?.[key])).filter(Boolean)
  return Object.entries(value).flatMap(([key, member]) => typings(inner(key), member))
}

async function judge(port, route, operation, verdict) {
  for (let round = 0; round < REQUESTS; round++) {
    const body = JSON.parse(JSON.stringify(Object.fromEntries(Object.entries(CHOICES).map(([name, all]) => [name, pick(all)]))))
    const q = pick(["", "w"])
    const { status, sent } = await post(port, q === undefined ? route : `${route}?q=${q}`, body)
    const schema = jsonOf(operation.responses[status])
    const needsQuery = operation.parameters?.some((it) => it.required) && q === undefined
    const asked = jsonOf(operation.requestBody)
    const unlisted = operation.responses[status] || !operation.responses.default ? "is not listed" : null
    const fault = (schema ? faultOf(schema, sent) : unlisted) ?? (status < 400 && ((needsQuery && "needs no q") || (asked && faultOf(asked, body))))
    if (fault) return verdict.faults.push([route, `${JSON.stringify({ q, body })} gets ${status} ${JSON.stringify(sent)}: ${fault}`])
    const typed = typings([schema], sent)
    verdict.values += typed.length
    verdict.typed += typed.filter(Boolean).length
  }
}

const unread = {
  second: (_first, second) => second,
  scramble(object) {
    object.x = [object.y]
    delete object.y
  },
  fill: (body) => Object.assign(body, { text: body.text ?? "w", kind: body.kind ?? "red" }),
  risky(fails) {
    if (fails) throw { code: 7 }
  },
  async each(items, visit) {
    for (const item of items) await visit(item)
  },
  refuses: (isRefused, res) => isRefused && res.status(418).json([]),
  wrap: (handler) => (req, res) => (req.body.box?.size ? res.status(402).json([]) : handler(req, res)),
}

const app = express().use(express.json())
for (const route of Object.keys(document.paths)) {
  app.post(route, new Function("require", read(`src/api${route}/route.ts`).replace("export const POST =", "return"))(() => unread))
}
// As Medusa answers an error that it does not know.
app.use((_error, _req, res, _next) => res.headersSent || res.status(500).json({ type: "unknown_error", message: "" }))

const server = app.listen(0, "127.0.0.1", async () => {
  const verdict = { faults: [], values: 0, typed: 0 }
  for (const [route, { post: operation }] of Object.entries(document.paths)) {
    await judge(server.address().port, route, operation, verdict)
  }
  console.log(JSON.stringify(verdict))
  process.exit(0)
})
