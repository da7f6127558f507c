import { maybe, type Next, type Options, type Request, type Response, some } from "oas-extract"

/** It ends every error, in the form that the caller accepts. */
export default () => (error: Options, _req: Request, res: Response, _next: Next) => {
  res.status(error.status ?? error.statusCode ?? (res.statusCode < 400 ? 500 : res.statusCode))
  if (maybe()) return res.json({ error: some<Record<string, unknown>>() })
  if (maybe()) res.type("text/plain")
  res.send(some<string>())
}
