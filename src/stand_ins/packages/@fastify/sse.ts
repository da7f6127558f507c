import fp from "fastify-plugin"
import { type Instance, type Options, unread } from "oas-extract"

// It leaves all routes alone but those that ask for it.
export const fastifySSE = fp((app: Instance) => {
  app.addHook("onRoute", (route: Options) => {
    if (route.sse) route.preHandler = [route.preHandler ?? [], unread].flat()
  })
})

export default Object.assign(fastifySSE, { default: fastifySSE })
