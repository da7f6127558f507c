// Usage: node browse.js PAGE QUERY RESULT [SCREENSHOT]
// Opens a docs page with no network, searches it, follows the result, and prints what it saw.

import { execFileSync } from "node:child_process"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"

const [file, query, result, screenshot] = process.argv.slice(2)
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] })
const page = await browser.newPage({ offline: true, viewport: { width: 1360, height: 860 } })

// The renderer indexes all of core before it searches, which takes long on a busy machine.
page.setDefaultTimeout(90_000)

const seen = { requests: [], errors: [] }
page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || seen.requests.push(request.url()))
page.on("pageerror", (error) => seen.errors.push(error.message))

await page.goto(pathToFileURL(file).href)
await page.getByRole("button", { name: /search/i }).first().click()
await page.getByRole("combobox").last().fill(query)
await page.getByRole("option").filter({ hasText: result }).first().click()
await page.getByRole("heading", { name: result }).first().waitFor()
if (screenshot) {
  await page.waitForTimeout(3000)
  await page.screenshot({ path: screenshot })
}
seen.title = await page.title()
seen.text = await page.locator("body").innerText()
seen.injected = await page.evaluate(() => "injected" in window)
console.log(JSON.stringify(seen))
await browser.close()
