import Joi from "joi"
import { enforce, maybe, type Next, type Options, type Request, type Response, some } from "oas-extract"
import { wholeOf } from "oas-extract/joi-rules"

export { Joi }
export const Segments = { BODY: "body", COOKIES: "cookies", HEADERS: "headers", PARAMS: "params", QUERY: "query", SIGNEDCOOKIES: "signedCookies" }
export const Modes = { FULL: "full", PARTIAL: "partial" }

export class CelebrateError extends Error {
  details = some()
}

export const isCelebrateError = (error: unknown) => error instanceof CelebrateError

export const celebrate = (parts: Options, prefs?: Options) => {
  const schemas = Object.entries(parts).map(([part, given]) => [part, wholeOf(Joi.compile(given)["~rules"], prefs)])
  return (req: Request, _res: Response, next: Next) => {
    if (maybe()) return next(new CelebrateError())
    for (const [part, schema] of schemas) {
      if (part !== "body" || req.method !== "GET") enforce(part, schema)
    }
    next()
  }
}

type Faults = Record<string, { source: string; keys: string[]; message: string }>

export const errors = ({ statusCode = 400 }: Options = {}) => (error: unknown, _req: Request, res: Response, next: Next) => {
  if (!isCelebrateError(error)) return next(error)
  res.status(statusCode).json({ statusCode, error: some<string>(), message: some<string>(), validation: some<Faults>() })
}
