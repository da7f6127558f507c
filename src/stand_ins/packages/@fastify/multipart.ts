import fp from "fastify-plugin"
import type { Instance } from "oas-extract"
import { MULTIPART } from "oas-extract/fastify-messages"

export const fastifyMultipart = fp((app: Instance) => {
  for (const [name, method] of Object.entries(MULTIPART)) app.decorateRequest(name, method)
})

export default fastifyMultipart
