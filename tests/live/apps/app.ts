// Starts one of the apps in `fixtures`, and notes every exchange with it.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { type AddressInfo, connect, createServer } from "node:net"
import { setTimeout } from "node:timers/promises"
import type { Json } from "../document.ts"
import { type Caller, callerAt, type Reply } from "../requests.ts"

const START_SECONDS = 120

export type Headers = Record<string, string>

export interface Exchange {
  method: string
  url: string
  headers: Headers
  body?: Json
  reply: Reply
}

export interface Scenario {
  /** Node's arguments, in the app's folder. */
  start: string[]
  env?: Record<string, string>
  /** Makes each route succeed. The first record that a route succeeds on must be there at the end. */
  play(caller: (headers: Headers) => Caller): Promise<void>
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address() as AddressInfo
  await once(server.close(), "close")
  return port
}

function isOpen(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1")
  return once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy())
}

export async function start(name: string, scenario: Scenario) {
  const port = await freePort()
  const child = spawn(process.execPath, scenario.start, {
    cwd: new URL(`../../../fixtures/${name}-app`, import.meta.url),
    env: { ...process.env, ...scenario.env, PORT: String(port) },
    stdio: ["ignore", "ignore", "inherit"],
  })
  child.unref()
  process.on("exit", () => child.kill())
  for (let tries = 0; !(await isOpen(port)); tries++) {
    assert.ok(child.exitCode === null && tries < START_SECONDS * 10, `the ${name} app did not start`)
    await setTimeout(100)
  }

  const baseUrl = `http://127.0.0.1:${port}`
  const exchanges: Exchange[] = []
  const caller = (headers: Headers): Caller => async (method, url, options) => {
    const reply = await callerAt(baseUrl, headers)(method, url, options)
    exchanges.push({ method, url, headers, body: options?.body, reply })
    return reply
  }
  return { baseUrl, caller, exchanges }
}
