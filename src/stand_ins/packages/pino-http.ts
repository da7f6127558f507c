import { harmless, type Next, type Request, type Response, something } from "oas-extract"

function log(req: Request, res: Response, next?: Next) {
  req.id = something()
  req.log = res.log = harmless
  if (next) next()
}

export const pinoHttp = () => Object.assign(log, { logger: harmless })
export const stdSerializers = harmless

export default pinoHttp
