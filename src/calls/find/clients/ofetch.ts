import { type Options, newClient, send, unknown } from "oas-extract"

function instance(client: string, defaults: Options) {
  const call = async (url: unknown, own: Options = {}) => {
    const isText = typeof own.body === "string"
    return send({
      client,
      url,
      method: own.method ?? defaults.method ?? "GET",
      base: own.baseURL ?? defaults.baseURL,
      query: (defaults.query ?? defaults.params) === undefined ? (own.query ?? own.params) : unknown,
      json: isText ? undefined : own.body,
      body: isText ? own.body : undefined,
      hooks: [own.onRequest, own.onResponse, defaults.onRequest, defaults.onResponse],
    })
  }
  return Object.assign(call, {
    raw: async (url: unknown, own?: Options) => ({ ...unknown, _data: await call(url, own) }),
    create: (own: Options = {}): unknown => instance(newClient(), { ...defaults, ...own }),
  })
}

export const ofetch = instance("ofetch", {})
export const $fetch = ofetch
