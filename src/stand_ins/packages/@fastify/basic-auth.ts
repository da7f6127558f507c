import fp from "fastify-plugin"
import { type Instance, isError, type Next, type Options, type Request, type Response, some } from "oas-extract"

const refusal = () => Object.assign(new Error(), { statusCode: 401 })

export const fastifyBasicAuth = fp((app: Instance, { validate, header = "authorization" }: Options) => {
  app.decorate("basicAuth", async (request: Request, reply: Response) => {
    if (!request.headers[header.toLowerCase()]?.startsWith("Basic ")) throw refusal()
    let error: any
    const done: Next = (given) => {
      error = given
    }
    try {
      // What its promise gives is an error too.
      const result = await validate.call(app, some<string>(), some<string>(), request, reply, done)
      error ??= result
    } catch (thrown) {
      error = thrown
    }
    if (!isError(error)) return
    reply.code(401)
    throw error ?? refusal()
  })
})

export default fastifyBasicAuth
