import { type Next, type Request, type Response, some } from "oas-extract"
import { authObject } from "oas-extract/clerk"

export const getAuth = () => authObject()

export const clerkMiddleware = () => (req: Request, _res: Response, next: Next) => {
  req.auth = getAuth
  next()
}

export const requireAuth = () => (req: Request, res: Response, next: Next) => {
  req.auth = getAuth
  if (authObject().userId) next()
  else res.redirect(some<string>())
}
