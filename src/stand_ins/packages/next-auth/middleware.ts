import { NextResponse } from "next/server"
import { type Callback, type Options, type Request as Incoming, some } from "oas-extract"
import { session } from "oas-extract/next-auth"

async function guard(req: Incoming, event: unknown, options?: Options, inner?: Callback) {
  const { pathname } = req.nextUrl
  if (pathname.startsWith("/api/auth") || pathname === options?.pages?.signIn || pathname === options?.pages?.error) return
  const token = session(options?.cookies?.sessionToken?.name)
  const authorized = options?.callbacks?.authorized
  if (!(authorized ? await authorized({ req, token }) : token)) return NextResponse.redirect(some<string>())
  req.nextauth = { token }
  if (inner) return inner(req, event)
}

export function withAuth(first?: any, second?: any) {
  if (first instanceof Request) return guard(first, undefined)
  const [inner, options] = typeof first === "function" ? [first, second] : [undefined, first]
  return (req: Incoming, event: unknown) => guard(req, event, options, inner)
}

export default withAuth
