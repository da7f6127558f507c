// The official conformance suite. Its other scenarios need tools of its own, or features that we do not offer.
import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { test } from "node:test"
import { promisify } from "node:util"
import { launch, listen, mcpArguments } from "./server.ts"

const SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]

for (const args of [[...mcpArguments, "--allow-writes"], ["catalog", "--route", "/store/products"]]) {
  test(`${args[0]} conforms`, async (context) => {
    const { href } = await listen(context, launch(args))
    for (const scenario of SCENARIOS) {
      const { stdout } = await promisify(execFile)("node_modules/.bin/conformance", ["server", "--url", href, "--scenario", scenario])
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/, stdout)
    }
  })
}
