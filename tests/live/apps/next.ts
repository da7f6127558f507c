// A user shortens links, visitors follow and report them, and an operator counts.
import { succeed } from "../requests.ts"
import type { Scenario } from "./app.ts"

const operatorKey = crypto.randomUUID()

export default {
  start: ["node_modules/next/dist/bin/next", "start", "--hostname", "127.0.0.1"],
  env: { OPERATOR_KEY: operatorKey },
  async play(caller) {
    const stranger = caller({})
    const join = async (name: string) => {
      const body = { email: `${name}@example.com`, password: crypto.randomUUID() }
      await succeed(stranger, "POST", "/api/signup", body)
      const { headers } = await stranger("POST", "/api/session", { body })
      return caller({ cookie: headers.getSetCookie()[0].split(";")[0] })
    }
    const [user, other] = [await join("ada"), await join("ben")]
    await succeed(user, "GET", "/api/session")

    const url = "https://example.com/a/long/path"
    await succeed(user, "POST", "/api/links", { url, slug: "news", tags: ["work"], expiresAt: null })
    await succeed(user, "POST", "/api/links", { url, slug: "past", expiresAt: "2020-01-01T00:00:00Z" })
    const spare = await succeed(user, "POST", "/api/links", { url })
    await succeed(user, "GET", "/api/links?tag=work&sort=clicks&limit=5")
    await succeed(user, "GET", "/api/links/news")
    await succeed(user, "PATCH", "/api/links/news", { tags: ["home"] })
    await other("PATCH", "/api/links/news", { body: { url } })
    await succeed(user, "DELETE", `/api/links/${spare.slug}`)
    await user("GET", `/api/links/${spare.slug}`)

    const form = new FormData()
    form.set("file", new Blob([`docs,${url}\n`]), "links.csv")
    await succeed(user, "POST", "/api/links/import", form)
    await user("POST", "/api/links/import", { body: new FormData() })

    for (const slug of ["news", "past", spare.slug]) {
      await stranger("GET", `/go/${slug}`)
      for (const reason of ["spam", "dull"]) await stranger("POST", `/api/reports/${slug}`, { body: { reason } })
      await stranger("GET", `/api/reports/${slug}`)
    }

    const operator = caller({ "x-api-key": operatorKey })
    await succeed(operator, "GET", "/api/operator/stats?slug=news&slug=docs&label=two")
    await succeed(operator, "GET", "/api/operator/stats")
  },
} satisfies Scenario
