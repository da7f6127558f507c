import fp from "fastify-plugin"
import { type Instance, maybe, type Options, type Request, some } from "oas-extract"

type Limit = { statusCode: number; ban: boolean; max: number; ttl: number; after: string }

const limiter = ({ errorResponseBuilder, ban }: Options) => async (request: Request) => {
  if (maybe()) return
  const statusCode = ban !== undefined && maybe() ? 403 : 429
  throw errorResponseBuilder ? errorResponseBuilder(request, { ...some<Limit>(), statusCode }) : Object.assign(new Error(), { statusCode })
}

export const fastifyRateLimit = fp((app: Instance, options: Options) => {
  app.decorate("rateLimit", (own?: Options) => limiter({ ...options, ...own }))
  app.addHook("onRoute", (route: Options) => {
    const own = route.config?.rateLimit
    if (own === false || (!own && options.global === false)) return
    route.onRequest = [route.onRequest ?? [], limiter({ ...options, ...own })].flat()
  })
})

export default fastifyRateLimit
