import { parse, serialize } from "cookie"
import fp from "fastify-plugin"
import type { Instance } from "oas-extract"
import { COOKIES } from "oas-extract/fastify-messages"

// Every request has `cookies`, and every reply `setCookie`.
export const fastifyCookie = fp((app: Instance) => {
  for (const [name, method] of Object.entries(COOKIES)) app.decorate(name, method).decorateRequest(name, method).decorateReply(name, method)
  app.decorate("parseCookie", parse).decorate("serializeCookie", serialize)
})

export default fastifyCookie
