import { type Next, type Options, type Request, type Response, some } from "oas-extract"

export const getClientIp = () => some<string | null>()

export const mw = (options: Options = {}) => (req: Request, _res: Response, next: Next) => {
  req[options.attributeName ?? "clientIp"] = getClientIp()
  next()
}
