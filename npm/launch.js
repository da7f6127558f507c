#!/usr/bin/env node
// Starts the binary for this system. The package manager has put it there, so no install script is needed.

import { spawn } from "node:child_process"
import { createRequire } from "node:module"
import { constants } from "node:os"

const require = createRequire(import.meta.url)

/**
 * Each system's binary, in an optional package or in this one. `pack.sh` writes the field.
 * @type {Record<string, string | undefined>}
 */
const BINARIES = require("./package.json").binaries

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"]

const system = `${process.platform}-${process.arch}`

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`error: cannot start oas-extract on ${system}: ${cause}`)
  process.exit(2)
}

/** @returns {string} */
function findBinary() {
  const binary = BINARIES[system] ?? fail("there is no binary for it; build one with cargo")
  try {
    return require.resolve(binary)
  } catch {
    fail(
      `${binary} is not installed.\n` +
        "It comes as an optional dependency, so install with those: npm install --include=optional\n" +
        "Where node_modules or the lockfile was made on another system, remove oas-extract and add it again here.",
    )
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" })

for (const signal of FORWARDED) {
  process.on(signal, () => child.kill(signal))
}
child.on("error", (error) => fail(error.message))
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
