import { cookie, isGenuine, majorOf, something } from "oas-extract"

// Over HTTPS, next-auth puts `__Secure-` before the name.
const COOKIE = majorOf("next-auth") >= 5 ? "authjs.session-token" : "next-auth.session-token"

export function session(name: string = COOKIE) {
  const token = cookie(name)
  return token && isGenuine(token) ? something() : null
}
