// A neighbour puts tools in the shed, and borrows one.
import { succeed } from "../requests.ts"
import type { Scenario } from "./app.ts"

export default {
  start: ["src/server.ts"],
  async play(caller) {
    const stranger = caller({})
    const login = { email: "ada@example.com", password: crypto.randomUUID() }
    await succeed(stranger, "GET", "/api/ping")
    const { token } = await succeed(stranger, "POST", "/api/account", login)
    await stranger("POST", "/api/account", { body: login })
    const user = caller({ authorization: `Bearer ${token}` })
    await succeed(user, "GET", "/api/account")

    const drill = await succeed(user, "POST", "/api/tools", { name: "Drill", kind: "power", deposit: 20.5 })
    const rake = await succeed(user, "POST", "/api/tools", { name: "Rake", kind: "garden" })
    await succeed(user, "GET", "/api/tools?kind=power&kind=garden&limit=5")
    await succeed(user, "GET", "/api/tools?kind=hand")
    await succeed(user, "GET", `/api/tools/${drill.id}`)
    await succeed(user, "PUT", `/api/tools/${drill.id}/loan`, { days: 3, note: "For a shelf" })
    await succeed(user, "DELETE", `/api/tools/${rake.id}`)
    for (const id of [drill.id, rake.id, "first"]) await user("DELETE", `/api/tools/${id}`)
  },
} satisfies Scenario
