#!/usr/bin/env node
// Starts the binary for this system. The package holds them all, so it needs no install script.

import { spawn } from "node:child_process"
import { constants } from "node:os"
import { fileURLToPath } from "node:url"

/** @type {Record<string, string | undefined>} */
const BINARIES = {
  "linux-x64": "x86_64-unknown-linux-musl/oas-extract",
  "linux-arm64": "aarch64-unknown-linux-musl/oas-extract",
  "darwin-x64": "x86_64-apple-darwin/oas-extract",
  "darwin-arm64": "aarch64-apple-darwin/oas-extract",
  "win32-x64": "x86_64-pc-windows-msvc/oas-extract.exe",
}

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

const binary = BINARIES[system] ?? fail("there is no binary for it; build one with cargo")
const file = fileURLToPath(new URL(`binaries/${binary}`, import.meta.url))
const child = spawn(file, process.argv.slice(2), { stdio: "inherit" })

for (const signal of FORWARDED) {
  process.on(signal, () => child.kill(signal))
}
child.on("error", (error) => fail(error.message))
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
