// Serves a case's app on a free port of loopback, whatever it asks for, and tells its parent which.
import { createServer, type IncomingMessage, Server, type ServerResponse } from "node:http"
import { registerHooks } from "node:module"
import type { AddressInfo } from "node:net"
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

let isServed = false
const listen: (port: number, host: string, ready: () => void) => Server = Server.prototype.listen
Server.prototype.listen = function (this: Server) {
  isServed = true
  return listen.call(this, 0, "127.0.0.1", () => process.send?.((this.address() as AddressInfo).port))
}

const fromFetch = (app: { fetch(request: Request): Promise<Response> }) => async (req: IncomingMessage, res: ServerResponse) => {
  const body = new Uint8Array(await buffer(req))
  const init = { method: req.method, headers: req.headers as Record<string, string>, body: body.length ? body : undefined }
  const reply = await app.fetch(new Request(`http://${req.headers.host}${req.url}`, init))
  res.writeHead(reply.status, [...reply.headers].flat()).end(Buffer.from(await reply.arrayBuffer()))
}

const entry = await import(pathToFileURL(process.argv[2]).href)
const app = entry.default?.default ?? entry.default
if (!isServed && typeof app === "function") createServer(app).listen()
if (!isServed && app?.fetch) createServer(fromFetch(app)).listen()
