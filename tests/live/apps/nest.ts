// The harbour master lays out berths, and a skipper books one.
import { succeed } from "../requests.ts"
import type { Scenario } from "./app.ts"

export default {
  start: ["dist/main.js"],
  async play(caller) {
    const stranger = caller({})
    const join = async (name: string) => {
      const login = { email: `${name}@example.com`, password: crypto.randomUUID() }
      await succeed(stranger, "POST", "/api/v1/auth/signup", login)
      await stranger("POST", "/api/v1/auth/login", { body: { ...login, password: "not the one" } })
      const { token } = await succeed(stranger, "POST", "/api/v1/auth/login", login)
      return caller({ authorization: `Bearer ${token}` })
    }
    const [master, skipper] = [await join("ada"), await join("ben")]
    await succeed(stranger, "GET", "/health")
    await succeed(skipper, "GET", "/api/v1/auth/me")

    const berths = "/api/v1/berths"
    const berth = await succeed(master, "POST", berths, { name: "Gull", pier: "north", metres: 12.5, hasPower: true })
    const spare = await succeed(master, "POST", berths, { name: "Tern", pier: "south", metres: 8 })
    await skipper("POST", berths, { body: { name: "Mine", pier: "north", metres: 9 } })
    await succeed(stranger, "GET", berths)
    await succeed(stranger, "GET", `${berths}?pier=north&limit=5`)
    await succeed(skipper, "GET", `${berths}/list.csv`)
    await succeed(stranger, "GET", `${berths}/${berth.id}`)
    await succeed(master, "PATCH", `${berths}/${berth.id}`, { metres: 14 })
    await succeed(master, "DELETE", `${berths}/${spare.id}`)
    for (const id of [spare.id, "first"]) await stranger("GET", `${berths}/${id}`)

    await succeed(skipper, "POST", `${berths}/${berth.id}/bookings`, { nights: 2, boat: { name: "Kite", crew: 3 }, wishes: ["water"] })
    const form = new FormData()
    form.set("photo", new Blob(["pixels"]), "gull.png")
    await succeed(master, "POST", `${berths}/${berth.id}/photo`, form)
    await master("POST", `${berths}/${berth.id}/photo`, { body: new FormData() })
  },
} satisfies Scenario
