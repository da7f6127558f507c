import { type Context, maybe, type Next, type Options, some } from "oas-extract"

export function rateLimiter(given: Options) {
  const options = { statusCode: 429, message: some<string>(), requestPropertyName: "rateLimit", ...given }
  return async (c: Context, next: Next) => {
    if (options.skip && (await options.skip(c))) return next()
    await options.keyGenerator(c)
    if (typeof options.limit === "function") await options.limit(c)
    c.set(options.requestPropertyName, some<{ limit: number; used: number; remaining: number; resetTime?: Date }>())
    if (maybe()) return next()
    if (options.handler) return options.handler(c, next, options)
    const message = typeof options.message === "function" ? await options.message(c) : options.message
    return typeof message === "string" ? c.text(message, options.statusCode) : c.json(message, options.statusCode)
  }
}
