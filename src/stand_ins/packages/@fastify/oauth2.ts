import fp from "fastify-plugin"
import { type Instance, type Options, proxy, type Request, type Response, some, unread } from "oas-extract"

function plugin(app: Instance, { name, startRedirectPath, schema }: Options) {
  if (startRedirectPath) app.get(startRedirectPath, { schema }, (_request: Request, reply: Response) => reply.redirect(some<string>()))
  app.decorate(name, proxy(() => unread))
}

export const fastifyOauth2 = fp(plugin)
export default fastifyOauth2
