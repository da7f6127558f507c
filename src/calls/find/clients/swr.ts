import { type Callback, send, setting, settled, unknown } from "oas-extract"

export default function useSWR(given: unknown, fetcher?: Callback) {
  const key = typeof given === "function" ? given() : given
  if (!key) return unknown
  if (typeof fetcher === "function") return { ...unknown, data: settled(fetcher(key)) }
  // A provider holds the fetcher, which may put anything before the key.
  if (typeof key === "string") send({ url: `${setting("swr")}${key}`, method: "GET" })
  return unknown
}
