import fp from "fastify-plugin"
import { type Instance, isGenuine, type Next, type Options, type Request, type Response, some } from "oas-extract"

const verifier = ({ auth, errorResponse, addHook = true }: Options) => (request: Request, reply: Response, done: Next) => {
  const { authorization } = request.headers
  if (authorization?.startsWith("Bearer ") && isGenuine(authorization)) {
    if (auth) auth(some<string>(), request)
    return done()
  }
  reply.code(401)
  if (!addHook) return done(new Error())
  reply.send(errorResponse ? errorResponse(new Error()) : { error: some<string>() })
}

function plugin(app: Instance, options: Options) {
  if (options.addHook !== false) return app.addHook("onRequest", verifier(options))
  app.decorate("verifyBearerAuthFactory", verifier)
  app.decorate("verifyBearerAuth", verifier(options))
}

export const fastifyBearerAuth = fp(plugin)
export default fastifyBearerAuth
