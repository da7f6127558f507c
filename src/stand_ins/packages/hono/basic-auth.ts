import { type Context, isGenuine, type Next, type Options } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const basicAuth = (options: Options) => async (c: Context, next: Next) => {
  const given = c.req.header("authorization")
  if (!given?.startsWith("Basic") || !isGenuine(given)) throw await refusal(c, 401, options.invalidUserMessage)
  await next()
}
