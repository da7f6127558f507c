import { type Options, cookie } from "oas-extract"

export const getSessionCookie = (_request: unknown, options: Options = {}) =>
  cookie(`${options.cookiePrefix ?? "better-auth"}.${options.cookieName ?? "session_token"}`) ?? null
