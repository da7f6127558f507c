import fp from "fastify-plugin"
import { type Instance, type Options, some } from "oas-extract"
import { session } from "oas-extract/fastify-session"
import { each } from "oas-extract/validators"

const finish = async (first?: unknown, second?: unknown) => {
  const callback = second ?? first
  if (typeof callback === "function") callback(some())
}

export const fastifySession = fp((app: Instance, { cookieName = "sessionId" }: Options) => {
  const own = { ...each("destroy regenerate reload save", finish), ...each("sessionId encryptedSessionId", some<string>()), isModified: () => some<boolean>(), cookie: some<object>() }
  app.decorateRequest("session", session(cookieName, own))
})

export default fastifySession
