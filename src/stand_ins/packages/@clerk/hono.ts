import { type Context, type Next, some, unread } from "oas-extract"
import { authObject } from "oas-extract/clerk"

export const getAuth = () => authObject()

export const clerkMiddleware = () => (c: Context, next: Next) => {
  c.set("clerk", some())
  // An object or a function, by the package's version.
  c.set("clerkAuth", unread)
  return next()
}
