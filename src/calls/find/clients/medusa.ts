import { type Options, newClient, send, unknown } from "oas-extract"

export function Client({ baseUrl }: Options) {
  const client = newClient()
  const fetch = async (url: unknown, { method = "GET", query, body, headers }: Options = {}) =>
    send({ client, base: baseUrl, url, method, query, json: body, headers, isSdks: true })
  return { ...unknown, fetch }
}

export default function Medusa(config: Options) {
  return { ...unknown, client: Client(config) }
}
