import { type Context, maybe, type Next } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const csrf = () => async (c: Context, next: Next) => {
  if (c.req.method !== "GET" && c.req.method !== "HEAD" && maybe()) throw await refusal(c, 403)
  await next()
}
