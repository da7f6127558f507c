import fp from "fastify-plugin"
import { cookie, type Instance, type Options, proxy, some } from "oas-extract"
import { each } from "oas-extract/validators"

const finish = async (first?: unknown, second?: unknown) => {
  const callback = second ?? first
  if (typeof callback === "function") callback(some())
}

export const fastifySession = fp((app: Instance, { cookieName = "sessionId" }: Options) => {
  // A new session has only its own members.
  const get = () => (cookie(cookieName) === undefined ? undefined : some())
  const own: Options = {
    get,
    ...each("destroy regenerate reload save", finish),
    ...each("set touch options", () => {}),
    ...each("sessionId encryptedSessionId", some<string>()),
    isModified: () => some<boolean>(),
    cookie: some<object>(),
  }
  app.decorateRequest("session", proxy((name) => own[name] ?? get()))
})

export default fastifySession
