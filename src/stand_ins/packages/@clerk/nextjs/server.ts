import { notFound, redirect } from "next/navigation"
import { NextResponse } from "next/server"
import { type Options, type Request as Incoming, matches, maybe, some } from "oas-extract"
import { authObject, isSignedIn, signedIn } from "oas-extract/clerk"

type User = {
  id: string
  firstName: string | null
  lastName: string | null
  username: string | null
  imageUrl: string
  createdAt: number
  updatedAt: number
  [other: string]: unknown
}

const redirectToSignIn = () => redirect(some<string>())

// Who is not signed in gets a redirect or a 404, and no 401.
async function protect(demands?: Options) {
  if (!isSignedIn()) return maybe() ? redirectToSignIn() : notFound()
  if (demands && maybe()) notFound()
  return signedIn()
}

export const auth = Object.assign(async () => ({ ...authObject(), redirectToSignIn }), { protect })
export const getAuth = () => authObject()
export const currentUser = async () => (isSignedIn() ? some<User>() : null)

export function createRouteMatcher(routes: Options) {
  if (typeof routes === "function") return routes
  const patterns: Options[] = Array.isArray(routes) ? routes : [routes]
  return (request: Incoming) => patterns.some((it) => matches(it, request.nextUrl.pathname))
}

export function clerkMiddleware(guard?: Options) {
  return async (request: Incoming, event: unknown) =>
    (typeof guard === "function" && (await guard(auth, request, event))) || NextResponse.next()
}
