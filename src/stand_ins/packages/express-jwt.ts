import { isGenuine, maybe, type Next, type Options, type Request, type Response, some, something } from "oas-extract"

export class UnauthorizedError extends Error {
  readonly name: string = "UnauthorizedError"
  readonly status: number = 401
  code = some<string>()
}

function bearerToken(req: Request) {
  const { authorization } = req.headers
  return authorization?.startsWith("Bearer ") ? authorization : undefined
}

export function expressjwt({ getToken = bearerToken, credentialsRequired = true, requestProperty = "auth" }: Options) {
  const check = async (req: Request, _res: Response, next: Next) => {
    const token = await getToken(req)
    if (!token && !credentialsRequired) return next()
    if (!isGenuine(token)) return next(new UnauthorizedError())
    req[requestProperty] = something()
    next()
  }
  // Only a list of paths is read. Any other rule may spare any request.
  const unless = ({ path = [], ...others }: Options) => (req: Request, res: Response, next: Next) => {
    const spares = (rule: any) => (typeof rule === "string" ? rule === req.originalUrl : rule.test ? rule.test(req.originalUrl) : maybe())
    const isSpared = [path].flat().some(spares) || Object.keys(others).some(maybe)
    return isSpared ? next() : check(req, res, next)
  }
  return Object.assign(check, { unless })
}

// Before version 7, the claims are `req.user`.
export default (options: Options) => expressjwt({ requestProperty: "user", ...options })
