import { type Context, isGenuine, type Next, type Options } from "oas-extract"
import { refusal } from "oas-extract/hono"

export const bearerAuth = (options: Options) => async (c: Context, next: Next) => {
  const refuse = (status: number, kind: string) => refusal(c, status, options[kind]?.message ?? options[`${kind}Message`])
  const given = c.req.header(options.headerName ?? "authorization")
  if (!given) throw await refuse(401, "noAuthenticationHeader")
  if (!given.startsWith(options.prefix ?? "Bearer")) throw await refuse(400, "invalidAuthenticationHeader")
  if (!isGenuine(given) || (options.verifyToken && !(await options.verifyToken(given, c)))) throw await refuse(401, "invalidToken")
  await next()
}
