// What a login's provider would give a case: a signed token, and a server that answers as `mock.yaml` says.
import { generateKeyPairSync } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import type { TestContext } from "node:test"
import { SignJWT } from "jose"

export type Values = Record<string, string>

interface Answer {
  /** Such as `GET /users/1`. The query is not looked at. */
  on: string
  /** Those that the request must have. */
  headers?: Values
  status?: number
  body?: unknown
}

const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 })
const signed: Values = {
  PUBLIC_KEY: publicKey.export({ type: "spki", format: "pem" }).toString(),
  TOKEN: await new SignJWT({ sub: "user_1", sid: "session_1", azp: "http://127.0.0.1" })
    // Clerk takes it for a session by its `cat`.
    .setProtectedHeader({ alg: "RS256", typ: "JWT", kid: "key_1", cat: "cl_B7d4PD111AAA" })
    .setIssuedAt()
    .setExpirationTime("1h")
    .sign(privateKey),
}

/** Puts in the value of each `$name` that has one. */
export function filled<T>(written: T, values: Values): T {
  const fill = (text: string) => text.replace(/\$(\w+)/g, (whole, name) => values[name] ?? whole)
  return JSON.parse(JSON.stringify(written), (_key, it) => (typeof it === "string" ? fill(it) : it))
}

export async function surroundings(written: Answer[], context: TestContext): Promise<Values> {
  const answers = filled(written, signed)
  const server = createServer((req, res) => {
    const fits = ({ on, headers = {} }: Answer) =>
      on === `${req.method} ${req.url?.split("?")[0]}` && Object.entries(headers).every(([name, it]) => req.headers[name] === it)
    const { status = 200, body } = answers.find(fits) ?? { status: 404, body: {} }
    res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body))
  })
  context.after(() => server.close())
  await once(server.listen(0, "127.0.0.1"), "listening")
  return { ...signed, MOCK_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}
