import fp from "fastify-plugin"
import { type Instance, maybe, type Options, type Request, type Response, some } from "oas-extract"
import { optionsIn } from "oas-extract/validators"

export const fastifyUnderPressure = fp((app: Instance, options: Options) => {
  const route = options.exposeStatusRoute
  if (route) app.get(typeof route === "string" ? route : (optionsIn(route).url ?? "/status"), optionsIn(route).routeOpts ?? {}, async () => ({ status: some<string>() }))
  app.decorate("isUnderPressure", () => some<boolean>()).decorate("memoryUsage", () => some<Record<string, number>>())
  app.addHook("onRequest", async (request: Request, reply: Response) => {
    if (maybe()) return
    if (options.pressureHandler) return options.pressureHandler(request, reply, some<string>(), some())
    throw options.customError ? new options.customError() : Object.assign(new Error(), { statusCode: 503, code: some<string>() })
  })
})

export default fastifyUnderPressure
