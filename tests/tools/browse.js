// Usage: node browse.js PAGE < STEPS
// Opens a docs page with no network, takes the steps of a JSON list, and prints what each one showed.
//   { "search": QUERY }     the first result, as "METHOD PATH" or a schema's name
//   { "go": QUERY }         the text of the page after a search by keyboard
//   { "unfold": ANCHOR }    the text and outward links of that view, with three levels opened
//   { "tour": true }        the number of operations in the sidebar whose view opens
//   { "examples": true }    for each operation, the text of each tab of examples
//   { "screenshot": FILE }
// These give the state of the page afterwards:
//   { "open": ANCHOR }, { "click": SELECTOR }, { "type": TEXT }, { "press": KEY }, { "back": true }, { "phone": true }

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

const openFolds = (part) =>
  page
    .locator(`${part} details:not([open])`)
    .evaluateAll((all) =>
      Promise.all(
        all.map((it) => new Promise((done) => Object.assign(it, { open: true }).addEventListener("toggle", done))),
      ),
    )

async function inUnfoldedPage(script) {
  await openFolds("nav")
  return page.evaluate(script)
}

async function state() {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))
  return page.evaluate(() => {
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility())
    const current = shown("nav [aria-current]")[0]?.getBoundingClientRect()
    return {
      title: document.title,
      text: document.querySelector("main").innerText,
      sidebar: document.querySelector("nav").innerText,
      focus: `${document.activeElement.closest("main, nav")?.localName} ${document.activeElement.textContent}`,
      scroll: Math.round(scrollY),
      isCurrentInView: current?.top >= 0 && current.bottom <= innerHeight,
      lowestButton: Math.min(...shown("button, summary, .contents a").map((it) => it.offsetHeight)),
    }
  })
}

const actions = {
  async open(anchor) {
    await page.goto("about:blank")
    return page.goto(`${address}#${anchor}`).then(state)
  },
  click: (selector) => page.locator(selector).first().click({ timeout: 10_000 }).then(state),
  type: (text) => page.keyboard.type(text).then(state),
  press: (key) => page.keyboard.press(key).then(state),
  back: () => page.goBack().then(state),
  phone: () => page.setViewportSize({ width: 390, height: 700 }).then(state),
  search: (query) =>
    page.evaluate((value) => {
      Object.assign(document.querySelector("input"), { value }).dispatchEvent(new Event("input"))
      const first = document.querySelector("[role=option]")
      const path = first?.querySelector("code")?.textContent
      return path ? `${first.firstChild.textContent} ${path}` : (first?.lastChild.textContent ?? "")
    }, query),
  async go(query) {
    await page.keyboard.press("/")
    await page.keyboard.type(query)
    await page.keyboard.press("Enter")
    await page.locator("article.operation").waitFor()
    return page.locator("body").innerText()
  },
  async unfold(anchor) {
    await actions.open(anchor)
    const main = page.locator("main")
    const folded = await main.innerText()
    for (let level = 0; level < 3; level++) {
      await openFolds("main")
    }
    return {
      folded,
      text: await main.innerText(),
      links: await main.locator("a:not([href^='#'])").evaluateAll((all) => all.map((it) => it.href)),
    }
  },
  tour: () =>
    inUnfoldedPage(() => {
      const opens = (link) => {
        // Chromium ignores a flood of navigations, so the page is only told of each.
        dispatchEvent(new HashChangeEvent("hashchange", { newURL: link.href }))
        return document.querySelector("h1").textContent === link.lastChild.firstChild.textContent
      }
      return [...document.querySelectorAll("nav a:has(.method)")].filter(opens).length
    }),
  examples: () =>
    inUnfoldedPage(() => {
      const addresses = new Set([...document.querySelectorAll("nav a:has(.method)")].map((it) => it.href))
      return [...addresses].map((newURL) => {
        dispatchEvent(new HashChangeEvent("hashchange", { newURL }))
        const [method, path] = [...document.querySelector("header .route").children].map((it) => it.textContent)
        const tabs = [...document.querySelectorAll("aside .choices button")].map((it) => {
          it.click()
          return [it.textContent, it.closest(".tabs").querySelector("pre").textContent]
        })
        return { method, path, tabs: Object.fromEntries(tabs) }
      })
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
