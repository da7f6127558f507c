import { cookie, isGenuine, type Options, something } from "oas-extract"

export class Lucia {
  sessionCookieName: string

  constructor(_adapter: unknown, options?: Options) {
    this.sessionCookieName = options?.sessionCookie?.name ?? "auth_session"
  }

  readSessionCookie() {
    return cookie(this.sessionCookieName) ?? null
  }

  readBearerToken(header: string) {
    return header.startsWith("Bearer ") ? header : null
  }

  async validateSession(id: unknown) {
    return isGenuine(id) ? { user: something(), session: something() } : { user: null, session: null }
  }
}
