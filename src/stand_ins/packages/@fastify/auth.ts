import fp from "fastify-plugin"
import { type Callback, type Instance, isError, type Options, type Request, type Response } from "oas-extract"

type Check = Callback | Callback[]

function plugin(app: Instance, { defaultRelation = "or" }: Options) {
  /** No error where the check lets the caller in. */
  async function refusalOf(check: Callback, request: Request, reply: Response) {
    let refusal: unknown = new Error()
    const done = (error: unknown) => {
      refusal = error
    }
    try {
      const result = check.call(app, request, reply, done)
      await result
      return result === undefined ? refusal : undefined
    } catch (error) {
      return error
    }
  }

  async function refusalOfInner(checks: Callback[], needsAll: boolean, request: Request, reply: Response) {
    let refusal
    for (const check of checks) {
      refusal = await refusalOf(check, request, reply)
      if (isError(refusal) === needsAll) return refusal
    }
    return refusal
  }

  app.decorate("auth", (checks: Check[], options?: Options) => {
    const needsAll = (options?.relation ?? defaultRelation) === "and"
    return async (request: Request, reply: Response) => {
      let refusal
      for (const check of checks) {
        // The checks in an inner list have the other relation.
        refusal = await refusalOfInner([check].flat(), !needsAll, request, reply)
        if (isError(refusal) === needsAll) break
      }
      if (!isError(refusal)) return
      reply.code(401)
      throw refusal ?? new Error()
    }
  })
}

export const fastifyAuth = fp(plugin)
export default fastifyAuth
