import { cookie, header, isGenuine, maybe, some } from "oas-extract"

export function isSignedIn() {
  const bearer = header("authorization")
  const token = bearer?.startsWith("Bearer ") ? bearer : cookie("__session")
  return token ? isGenuine(token) : false
}

export function authObject() {
  const rest = some<Record<string, unknown>>()
  if (!isSignedIn()) {
    return { ...rest, isAuthenticated: false, userId: null, sessionId: null, orgId: null, sessionClaims: null, has: () => false }
  }
  const [userId, sessionId, orgId] = [some<string>(), some<string>(), some<string | undefined>()]
  return { ...rest, isAuthenticated: true, userId, sessionId, orgId, has: () => maybe() }
}
