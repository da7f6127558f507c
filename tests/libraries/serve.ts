// Serves a case's app on a free port of loopback, whatever it asks for, and tells its parent which.
import { execFileSync } from "node:child_process"
import { globSync, readFileSync, writeFileSync } from "node:fs"
import { createServer, type IncomingMessage, type RequestListener, Server, type ServerResponse } from "node:http"
import { createRequire, registerHooks } from "node:module"
import type { AddressInfo } from "node:net"
import { dirname } from "node:path"
import { buffer } from "node:stream/consumers"
import { pathToFileURL } from "node:url"

// TypeScript lets an import leave out its ending.
registerHooks({
  resolve(specifier, context, next) {
    try {
      return next(specifier, context)
    } catch (error) {
      if (!specifier.startsWith(".")) throw error
      return next(`${specifier}.js`, context)
    }
  },
})

/** The bindings of a Cloudflare worker: `DB` is a D1 database that has had the case's migrations. */
async function workerBindings(): Promise<object> {
  const { convertV4MiniflareOptions, Miniflare } = await import("miniflare")
  const options = convertV4MiniflareOptions({ modules: true, script: "export default {}", d1Databases: ["DB"] })
  // Unless `cf` is off, it asks Cloudflare where this machine is.
  const worker = new Miniflare({ ...options, host: "127.0.0.1", cf: false, enableDevRegistry: false })
  const DB = await worker.getD1Database("DB")
  for (const file of globSync("migrations/*.sql").toSorted()) await DB.exec(readFileSync(file, "utf8"))
  return { DB }
}

function builtByNext(): RequestListener {
  const require = createRequire(import.meta.url)
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", NEXT_IGNORE_INCORRECT_LOCKFILE: "1", NODE_ENV: "production" })
  // It reads the suite's tsconfig.json, and nothing above its root.
  writeFileSync("next.config.mjs", `export default ${JSON.stringify({ turbopack: { root: dirname(import.meta.dirname) } })}`)
  execFileSync(process.execPath, [require.resolve("next/dist/bin/next"), "build"], { stdio: ["ignore", "ignore", "inherit"] })
  // It must know its own address, or it sends a middleware's rewrite to port 3000.
  async function start(port?: number): Promise<RequestListener> {
    const app = require("next")({ hostname: "localhost", port })
    await app.prepare()
    return app.getRequestHandler()
  }
  let started: Promise<RequestListener> | undefined
  return async (req, res) => (await (started ??= start(req.socket.localPort)))(req, res)
}

const manifest = JSON.parse(readFileSync("package.json", "utf8"))
const bindings = manifest.devDependencies?.wrangler && (await workerBindings())

let isServed = false
const listen: (port: number, host: string, ready: () => void) => Server = Server.prototype.listen
Server.prototype.listen = function (this: Server) {
  isServed = true
  return listen.call(this, 0, "127.0.0.1", () => process.send?.((this.address() as AddressInfo).port))
}

const fromFetch = (app: { fetch(request: Request, bindings?: object): Promise<Response> }) => async (req: IncomingMessage, res: ServerResponse) => {
  const body = new Uint8Array(await buffer(req))
  const init = { method: req.method, headers: req.headers as Record<string, string>, body: body.length ? body : undefined }
  const reply = await app.fetch(new Request(`http://${req.headers.host}${req.url}`, init), bindings)
  res.writeHead(reply.status, [...reply.headers].flat()).end(Buffer.from(await reply.arrayBuffer()))
}

const entry = process.argv[2] ? await import(pathToFileURL(process.argv[2]).href) : { default: builtByNext() }
const app = entry.default?.default ?? entry.default
if (!isServed && typeof app === "function") createServer(app).listen()
if (!isServed && app?.fetch) createServer(fromFetch(app)).listen()
