// Usage: node registry.js LOG
// An npm registry on loopback that holds one version of each package. It prints its address, and
// adds the name and repository of whatever is published to LOG.

import { appendFileSync } from "node:fs"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"

/** @type {Map<string, string | Buffer>} */
const files = new Map()

/** @param {string} body */
function publish(body) {
  const { _attachments, ...packument } = JSON.parse(body)
  const { name, dist, repository } = Object.values(packument.versions)[0]
  const tarball = Buffer.from(Object.values(_attachments)[0].data, "base64")
  files.set(`/${name}`, JSON.stringify(packument))
  files.set(new URL(dist.tarball).pathname, tarball)
  appendFileSync(process.argv[2], `${name} ${repository?.url}\n`)
}

const server = createServer(async (request, response) => {
  const path = decodeURIComponent(request.url ?? "")
  if (request.method !== "PUT") {
    response.writeHead(files.has(path) ? 200 : 404).end(files.get(path) ?? "{}")
  } else if (files.has(path)) {
    response.writeHead(403).end("{}")
  } else {
    publish(await text(request))
    response.end("{}")
  }
})

server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address())
  console.log(`http://127.0.0.1:${port}/`)
})
