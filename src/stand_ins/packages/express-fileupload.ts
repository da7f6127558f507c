import { maybe, type Next, type Options, type Request, type Response, some } from "oas-extract"

export default (options: Options = {}) => (req: Request, res: Response, next: Next) => {
  if (options.limitHandler && maybe()) return options.limitHandler(req, res, next)
  if (options.abortOnLimit && maybe()) return res.status(413).end(some<string>())
  next()
}
