import { type Options, newClient, send, unknown } from "oas-extract"

function instance(client: string, defaults: Options) {
  const sendTo = (url: unknown, method: unknown, own: Options = {}) => {
    const data = send({
      client,
      url,
      method,
      base: own.prefixUrl ?? own.prefix ?? defaults.prefixUrl ?? defaults.prefix ?? defaults.baseUrl,
      query: defaults.searchParams === undefined ? own.searchParams : unknown,
      json: own.json,
      body: own.body,
      hooks: [own.parseJson, own.stringifyJson, defaults.parseJson, defaults.stringifyJson],
    })
    return { ...unknown, json: async () => data }
  }
  const call = (url: unknown, own: Options = {}) => sendTo(url, own.method ?? defaults.method ?? "GET", own)
  const by = (method: string) => (url: unknown, own?: Options) => sendTo(url, method, own)
  return Object.assign(call, {
    get: by("GET"),
    head: by("HEAD"),
    delete: by("DELETE"),
    post: by("POST"),
    put: by("PUT"),
    patch: by("PATCH"),
    create: (own: Options = {}): unknown => instance(newClient(), own),
    extend: (own: Options = {}): unknown => instance(newClient(), { ...defaults, ...own }),
  })
}

export default instance("ky", {})
