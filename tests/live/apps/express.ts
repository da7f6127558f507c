// A librarian stocks the library, and a reader borrows from it.
import { succeed } from "../requests.ts"
import type { Scenario } from "./app.ts"

export default {
  start: ["src/server.ts"],
  async play(caller) {
    const stranger = caller({})
    const join = async (name: string) => {
      const login = { email: `${name}@example.com`, password: crypto.randomUUID() }
      await succeed(stranger, "POST", "/api/v1/auth/register", { ...login, name })
      await stranger("POST", "/api/v1/auth/login", { body: { ...login, password: "not the one" } })
      const { token } = await succeed(stranger, "POST", "/api/v1/auth/login", login)
      return caller({ authorization: `Bearer ${token}` })
    }
    const [librarian, reader] = [await join("ada"), await join("ben")]
    await succeed(stranger, "GET", "/health")
    await succeed(reader, "GET", "/api/v1/auth/me")

    const books = "/api/v1/books"
    const { data: book } = await succeed(librarian, "POST", books, { title: "Tides", author: "Cy", year: 1990, genres: ["science"] })
    const { data: spare } = await succeed(librarian, "POST", books, { title: "Dunes", author: "Di" })
    await reader("POST", books, { body: { title: "Mine", author: "Ben" } })
    await succeed(stranger, "GET", `${books}?q=s&page=1&perPage=5`)
    await succeed(stranger, "GET", `${books}/${book.id}`)
    await succeed(librarian, "PATCH", `${books}/${book.id}`, { year: null })
    await succeed(librarian, "DELETE", `${books}/${spare.id}`)
    await stranger("GET", `${books}/${spare.id}`)

    await succeed(reader, "POST", `${books}/${book.id}/reviews`, { stars: 4, text: "Deep" })
    await succeed(reader, "POST", `${books}/${book.id}/reviews`, { stars: 2 })
    await succeed(stranger, "GET", `${books}/${book.id}/reviews?minStars=2`)
    await stranger("GET", `${books}/${spare.id}/reviews`)

    const loans = "/api/v1/loans"
    const { data: loan } = await succeed(reader, "POST", loans, { bookId: book.id, days: 7 })
    for (const body of [{ bookId: book.id }, { bookId: spare.id }, {}]) await reader("POST", loans, { body })
    await succeed(reader, "GET", loans)
    await succeed(reader, "GET", `${loans}?format=csv`)
    await librarian("POST", `${loans}/${loan.id}/return`)
    await succeed(reader, "POST", `${loans}/${loan.id}/return`)
    await succeed(reader, "POST", loans, { bookId: book.id })
    await succeed(reader, "GET", loans)
  },
} satisfies Scenario
