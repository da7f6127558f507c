import { type Context, maybe, type Next } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const timeout = (_duration: number, exception?: any) => async (c: Context, next: Next) => {
  if (maybe()) throw typeof exception === "function" ? exception(c) : (exception ?? (await refusal(c, 504)))
  await next()
}
