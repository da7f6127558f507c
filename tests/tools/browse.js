// Usage: node browse.js PAGE < STEPS
// Opens a docs page with no network, takes the steps of a JSON list, and prints what each one showed.
//   { "search": QUERY }     the first result, as "METHOD PATH"
//   { "go": QUERY }         the text of the page after a search by keyboard
//   { "unfold": ANCHOR }    the text and links of that view, with three levels opened
//   { "tour": true }        the number of operations in the sidebar whose view opens
//   { "screenshot": FILE }

import { execFileSync } from "node:child_process"
import { json } from "node:stream/consumers"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] })
const page = await browser.newPage({ offline: true, viewport: { width: 1360, height: 860 } })
const address = pathToFileURL(process.argv[2]).href

const seen = { requests: [], errors: [], steps: [] }
page.on("request", (request) => request.url().startsWith("file:") || seen.requests.push(request.url()))
page.on("pageerror", (error) => seen.errors.push(error.message))
// What the page's policy refuses is reported here.
page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()))

const actions = {
  search: (query) =>
    page.evaluate((value) => {
      Object.assign(document.querySelector("input"), { value }).dispatchEvent(new Event("input"))
      const parts = document.querySelectorAll("[role=option]:first-child :is(.method, code)")
      return [...parts].map((it) => it.textContent).join(" ")
    }, query),
  async go(query) {
    await page.keyboard.press("/")
    await page.keyboard.type(query)
    await page.keyboard.press("Enter")
    await page.locator("article.operation").waitFor()
    return page.locator("body").innerText()
  },
  async unfold(anchor) {
    await page.goto("about:blank")
    await page.goto(`${address}#${anchor}`)
    const main = page.locator("main")
    const folded = await main.innerText()
    for (let level = 0; level < 3; level++) {
      await main
        .locator("details:not([open])")
        .evaluateAll((all) =>
          Promise.all(
            all.map((it) => new Promise((done) => Object.assign(it, { open: true }).addEventListener("toggle", done))),
          ),
        )
    }
    return {
      folded,
      text: await main.innerText(),
      links: await main.locator("a").evaluateAll((all) => all.map((it) => it.href)),
    }
  },
  tour: () =>
    page.evaluate(() => {
      const opens = (link) => {
        // Chromium ignores a flood of navigations, so the page is only told of each.
        dispatchEvent(new HashChangeEvent("hashchange", { newURL: link.href }))
        return document.querySelector("h1").textContent === link.lastChild.textContent
      }
      return [...document.querySelectorAll("nav a:has(.method)")].filter(opens).length
    }),
  screenshot: async (path) => void (await page.screenshot({ path })),
}

await page.goto(address)
for (const step of await json(process.stdin)) {
  const [[action, argument]] = Object.entries(step)
  seen.steps.push(await actions[action](argument))
}
seen.title = await page.title()
seen.injected = await page.evaluate(() => "injected" in window)
console.log(JSON.stringify(seen))
await browser.close()
