// Usage: node time-page.js PAGE...
// Opens the pages in turn, and prints for each the median time until its title and its search are shown.

import { execFileSync } from "node:child_process"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"

const ROUNDS = 5
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath })
const times = new Map(process.argv.slice(2).map((file) => [file, []]))
for (let round = 0; round < ROUNDS; round++) {
  for (const [file, all] of times) {
    const page = await browser.newPage({ offline: true })
    await page.goto(pathToFileURL(file).href, { waitUntil: "commit" })
    const isShown = () =>
      document.querySelector("h1") &&
      /search/i.test(document.querySelector("aside, nav")?.innerHTML) &&
      performance.now()
    all.push(Math.round(await (await page.waitForFunction(isShown, null, { timeout: 90_000 })).jsonValue()))
    await page.close()
  }
}
for (const [file, all] of times)
  console.log(`${file}: ${all.sort((left, right) => left - right)[ROUNDS >> 1]} ms of ${all}`)
await browser.close()
