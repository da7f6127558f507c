import fp from "fastify-plugin"
import type { Instance, Options } from "oas-extract"
import { session } from "oas-extract/fastify-session"

export const fastifySecureSession = fp((app: Instance, options: Options) => {
  for (const { sessionName = "session", cookieName = sessionName } of [options].flat()) app.decorateRequest(sessionName, session(cookieName, {}))
})

export default fastifySecureSession
