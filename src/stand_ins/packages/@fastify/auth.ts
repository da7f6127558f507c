import fp from "fastify-plugin"
import { type Callback, type Instance, type Next, type Options, type Request, type Response } from "oas-extract"

type Check = Callback | Callback[]

function plugin(app: Instance, { defaultRelation = "or" }: Options) {
  async function run(check: Callback, request: Request, reply: Response, next: Next) {
    let result
    try {
      result = check.call(app, request, reply, next)
      await result
    } catch (error) {
      return next(error)
    }
    // One that gives no promise calls `next` by itself.
    if (result !== undefined) next()
  }

  /** The checks in an inner list have the other relation. */
  function joined(checks: Check[], needsAll: boolean): Callback {
    const each = checks.map((it) => (Array.isArray(it) ? joined(it, !needsAll) : it))
    return each.reduce((before: Callback, check: Callback) => (request: Request, reply: Response, next: Next) => {
      run(before, request, reply, (error) => {
        if (error ? needsAll : !needsAll) next(error)
        else run(check, request, reply, next)
      })
    })
  }

  app.decorate("auth", (checks: Check[], options?: Options) => {
    const all = joined(checks, (options?.relation ?? defaultRelation) === "and")
    return (request: Request, reply: Response, done: Next) => {
      run(all, request, reply, (error) => {
        if (!error) return done()
        reply.code(401)
        done(error)
      })
    }
  })
}

export const fastifyAuth = fp(plugin)
export default fastifyAuth
