import { cookie, header, isGenuine, maybe, some } from "oas-extract"

export function isSignedIn() {
  const bearer = header("authorization")
  const token = bearer?.startsWith("Bearer ") ? bearer : cookie("__session=<token>; __client_uat=<time of the login>")
  return token ? isGenuine(token) : false
}

const rest = () => some<Record<string, unknown>>()

export function signedIn() {
  const [userId, sessionId, orgId] = [some<string>(), some<string>(), some<string | undefined>()]
  return { ...rest(), isAuthenticated: true, userId, sessionId, orgId, has: () => maybe() }
}

export function authObject() {
  if (isSignedIn()) return signedIn()
  return { ...rest(), isAuthenticated: false, userId: null, sessionId: null, orgId: null, sessionClaims: null, has: () => false }
}
