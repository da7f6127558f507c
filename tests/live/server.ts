// Starts `oas-extract mcp` in front of the live store.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import type { TestContext } from "node:test"
import { documentFile } from "./document.ts"
import { keys, url, variable } from "./store.ts"

export interface Launch {
  command: string
  args: string[]
  env: Record<string, string>
}

export const mcpArguments = ["mcp", "--spec", documentFile]

export function launch(args: string[], env: Record<string, string> = {}): Launch {
  const store = { MEDUSA_BACKEND_URL: url, MEDUSA_SECRET_KEY: keys.secretKey, MEDUSA_PUBLISHABLE_KEY: keys.publishableKey }
  return { command: variable("OAS_EXTRACT"), args, env: { ...store, ...env } }
}

/** Serves over HTTP until the test ends, and gives the URL. */
export async function listen(context: TestContext, { command, args, env }: Launch): Promise<URL> {
  const child = spawn(command, [...args, "--http", "0"], { env, stdio: ["ignore", "inherit", "pipe"] })
  context.after(() => child.kill())
  const [line] = await once(createInterface(child.stderr), "line")
  return new URL(line.replace("Listening on ", ""))
}
