// Sends each operation that succeeded again, in the ways that a caller gets it wrong.
import { route } from "../document.ts"
import { stranger } from "../store.ts"
import { exchanges, send } from "./exchanges.ts"

const ID = /_[0-9A-Z]{26}/g

/** Gives the status of every reply. */
export async function makeMistakes(): Promise<number[]> {
  const succeeded = exchanges.filter(({ reply, url, body }) => reply.status < 300 && !url.includes("fields=") && !(body instanceof FormData))
  const firsts = new Map(succeeded.toReversed().map((it) => [route(it.method, it.url), it]))
  const start = exchanges.length

  for (const [target, { call, method, url, body }] of firsts) {
    if (!target) continue
    const text = JSON.stringify(body ?? null)
    if (url.match(ID)) {
      await send(call, method, url.replace(ID, "_none"), body)
      // By now its record is deleted, or its order has moved on.
      if (method !== "GET") await send(call, method, url, body)
    } else if (text.match(ID)) {
      await send(call, method, url, JSON.parse(text.replace(ID, "_none")))
    } else if (method === "GET") {
      await send(stranger, method, url)
    }
    if (target.node.requestBody?.["x-evidence"] === "enforced") await send(call, method, url, { not_a_field: 1 })
  }
  return exchanges.slice(start).map(({ reply }) => reply.status)
}
