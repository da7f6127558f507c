import { type Context, maybe, type Next, type Options } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const bodyLimit = ({ onError }: Options) => async (c: Context, next: Next) => {
  if (c.req.method === "GET" || c.req.method === "HEAD" || maybe()) return next()
  if (onError) return onError(c)
  throw await refusal(c, 413)
}
