// Usage: node tls-proxy.js KEY CERTIFICATE TARGET
// Serves a loopback HTTP server over TLS, and prints its own port.

import { readFileSync } from "node:fs"
import { connect } from "node:net"
import { createServer } from "node:tls"

const [key, certificate, target] = process.argv.slice(2)
const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (socket) => {
  socket.on("error", () => {}).pipe(connect(Number(new URL(target).port), "127.0.0.1")).pipe(socket)
})
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)))
process.stdin.on("end", () => process.exit()).resume()
