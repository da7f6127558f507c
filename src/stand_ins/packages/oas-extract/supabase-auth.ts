import { type Options, cookie, isGenuine, some, unread } from "oas-extract"

type User = { id: string; email?: string; [other: string]: unknown }
type Failure = { name: string; message: string; [other: string]: unknown }

// The name holds the first label of the project's host, which is a setting.
const COOKIE = "sb-<project>-auth-token"

/** `client.auth`. A server client finds the session in a cookie, and any other must be given a token. */
export function authOf(options: Options, readsCookies: boolean) {
  const bearer = options?.global?.headers?.Authorization
  const answer = (name: string, value: unknown, given?: string) => {
    const token = given ?? bearer ?? (readsCookies ? cookie(COOKIE) : undefined)
    if (token && isGenuine(token)) return { data: { [name]: value }, error: null }
    return { data: { [name]: null }, error: some<Failure>() }
  }
  return {
    ...unread,
    getUser: async (token?: string) => answer("user", some<User>(), token),
    getClaims: async (token?: string) => answer("claims", some<{ sub: string; [other: string]: unknown }>(), token),
    getSession: async () => {
      const { data } = answer("session", some<{ user: User; access_token: string; [other: string]: unknown }>())
      return { data, error: some<Failure | null>() }
    },
  }
}
