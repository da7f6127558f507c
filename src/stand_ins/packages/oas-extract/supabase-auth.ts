import { type Options, cookie, isGenuine, isKnown, some } from "oas-extract"

type User = { id: string; email?: string; [other: string]: unknown }
type Session = { user: User; access_token: string; [other: string]: unknown }
type Claims = { claims: { sub: string; [other: string]: unknown }; [other: string]: unknown }
type Failure = { name: string; message: string; [other: string]: unknown }

/** By default the name holds the first label of the project's host, which is mostly a setting. */
function cookieName(url: string, options: Options): string {
  const own = options?.cookieOptions?.name ?? options?.auth?.storageKey
  if (own) return isKnown(own) ? own : "<name>=<session>"
  if (!isKnown(url)) return "sb-<project>-auth-token=<session>"
  return `sb-${url.split("/")[2].split(":")[0].split(".")[0]}-auth-token`
}

const passes = (token: unknown) => Boolean(token) && isGenuine(token)

/** `client.auth`. A server client finds the session in a cookie, and any other must be given a token. */
export function authOf(url: string, options: Options, readsCookies: boolean) {
  // The options are read now, as they may escape next.
  const bearer = options?.global?.headers?.Authorization
  const name = readsCookies && cookieName(url, options)
  const stored = () => (name ? cookie(name) : undefined)
  return {
    "~session": readsCookies ? stored : undefined,
    async getUser(token?: string) {
      if (passes(token ?? bearer ?? stored())) return { data: { user: some<User>() }, error: null }
      return { data: { user: null }, error: some<Failure>() }
    },
    async getClaims(token?: string) {
      if (passes(token ?? stored())) return { data: some<Claims>(), error: null }
      return { data: null, error: some<Failure | null>() }
    },
    getSession: async () => ({ data: { session: passes(stored()) ? some<Session>() : null }, error: some<Failure | null>() }),
  }
}
