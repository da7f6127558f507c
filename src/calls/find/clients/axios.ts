import { type Options, defaultsOf, intercepts, newClient, send, unknown } from "oas-extract"

function instance(client: string, defaults: Options) {
  const sendTo = async (url: unknown, method: unknown, given: unknown, config: Options = {}) => {
    const isText = typeof given === "string"
    const data = send({
      client,
      url,
      method,
      base: config.baseURL ?? defaults.baseURL,
      query: defaults.params === undefined ? config.params : unknown,
      json: isText ? undefined : given,
      body: isText ? given : undefined,
      hooks: [config.transformRequest, config.transformResponse, defaults.transformRequest, defaults.transformResponse],
    })
    return { ...unknown, data }
  }
  const request = (config: Options) => sendTo(config.url, config.method ?? "GET", config.data, config)
  const call = (first: string | Options, config: Options = {}) =>
    typeof first === "string" ? sendTo(first, config.method ?? "GET", config.data, config) : request(first)
  const bare = (method: string) => (url: unknown, config?: Options) => sendTo(url, method, config?.data, config)
  const withBody = (method: string) => (url: unknown, data?: unknown, config?: Options) =>
    sendTo(url, method, data, config)
  const side = (name: "request" | "response") => ({ use: (work: unknown) => intercepts(client, name, work) })
  return Object.assign(call, {
    request,
    get: bare("GET"),
    head: bare("HEAD"),
    delete: bare("DELETE"),
    post: withBody("POST"),
    put: withBody("PUT"),
    patch: withBody("PATCH"),
    create: (own: Options = {}): unknown => instance(newClient(), own),
    defaults: defaultsOf(client),
    interceptors: { request: side("request"), response: side("response") },
  })
}

export default instance("axios", {})
