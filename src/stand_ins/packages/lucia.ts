import { cookie, header, isCookieHeader, isGenuine, type Options, some, something } from "oas-extract"

export class Lucia {
  sessionCookieName: string

  constructor(_adapter: unknown, options?: Options) {
    this.sessionCookieName = options?.sessionCookie?.name ?? "auth_session"
  }

  readSessionCookie(text: string) {
    if (!text) return null
    // Any other text may have been made of any header.
    return (isCookieHeader(text) ? cookie(this.sessionCookieName) : header(some<string>())) ?? null
  }

  readBearerToken(text: string) {
    return text.startsWith("Bearer ") ? text : null
  }

  async validateSession(id: unknown) {
    return isGenuine(id) ? { user: something(), session: something() } : { user: null, session: null }
  }
}
