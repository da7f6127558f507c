import { type Context, cookie, isGenuine, type Next, type Options, some, something } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const jwt = (options: Options) => async (c: Context, next: Next) => {
  const given = c.req.header(options.headerName ?? "authorization")
  const name = typeof options.cookie === "string" ? options.cookie : options.cookie?.key
  const token = given ? given.startsWith("Bearer") && given : name && cookie(name)
  if (!token && options.allow_anon) return next()
  if (!isGenuine(token)) throw await refusal(c, 401)
  c.set("jwtPayload", something())
  await next()
}

export async function verify(token: unknown) {
  if (!isGenuine(token)) throw new Error()
  return something()
}

export const sign = async () => some<string>()
export const decode = () => ({ header: something(), payload: something() })
