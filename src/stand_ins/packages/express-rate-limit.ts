import { maybe, type Next, type Options, type Request, type Response, some } from "oas-extract"

export function rateLimit(given: Options = {}) {
  const options = { statusCode: 429, message: some<string>(), ...given }
  return async (req: Request, res: Response, next: Next) => {
    if (maybe()) return next()
    if (options.handler) return options.handler(req, res, next, options)
    const { message } = options
    res.status(options.statusCode).send(typeof message === "function" ? await message(req, res) : message)
  }
}

export default rateLimit
