import { HTTPException } from "hono/http-exception"
import { type Callback, type Context, type Options, some } from "oas-extract"
import { every } from "hono/combine"

const READERS: Record<string, Callback> = {
  param: (c) => c.req.param(),
  query: (c) => c.req.query(),
  header: (c) => c.req.header(),
  cookie: () => some(),
  form: (c) => c.req.parseBody(),
  json: (c) => c.req.json(),
  body: (c) => (some<boolean>() ? c.req.json() : c.req.parseBody()),
}

function toResponse(c: Context, result: any) {
  if (result instanceof Response) return result
  if (result === null || result === undefined) return c.body(null, 204)
  return typeof result === "string" ? c.html(result) : c.json(result)
}

async function validated(c: Context, options: Options) {
  const input: Record<string, unknown> = {}
  for (const target of Object.keys(READERS)) {
    if (!options[target]) continue
    const given = await READERS[target](c)
    if (typeof options[target] === "function") {
      input[target] = await options[target](given, c)
      continue
    }
    const { success, data } = options[target].safeParse(given)
    const issues = some<{ slot: string; issues: { message: string; path?: string }[] }[]>()
    if (!success) throw new HTTPException(400, { res: c.json({ error: "Validation failed", issues }, 400) })
    input[target] = data
  }
  return input
}

const define = (options: Options) => (...all: Callback[]) => {
  const handler = all[all.length - 1]
  const run = async (c: Context) => {
    const result = await handler(c, await validated(c, options))
    if (!options.response || result instanceof Response) return toResponse(c, result)
    return c.json(typeof options.response === "function" ? await options.response(result, c) : options.response.parse(result))
  }
  return all.length === 1 ? run : every(...all.filter((_, at) => at < all.length - 1), run)
}

export const defineHandler = (...args: any[]) => (typeof args[0] === "function" ? define({})(...args) : define(args[0]))
export const defineMiddleware = (middleware: Callback) => middleware
export const composeHandlers = every
