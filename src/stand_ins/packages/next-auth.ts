import { NextResponse } from "next/server"
import { type Callback, type Options, type Request as Incoming, some, unread } from "oas-extract"
import { session } from "oas-extract/next-auth"

export const getServerSession = async () => session("next-auth.session-token")
export const unstable_getServerSession = getServerSession

function answer(req: Incoming, res?: unknown) {
  if (req.method === "GET" || req.method === "POST") return unread(req, res)
}

// `auth` of version 5 gives the session, wraps a handler, or is itself the proxy.
function authOf(config: Options) {
  const guard = async (request: Incoming, context: unknown, inner?: Callback) => {
    const auth = session("authjs.session-token")
    const authorized = (typeof config === "function" ? await config(request) : config).callbacks?.authorized
    const verdict = authorized ? await authorized({ request, auth }) : true
    if (verdict instanceof Response) return verdict
    request.auth = auth
    if (inner) return inner(request, context)
    return verdict ? NextResponse.next() : NextResponse.redirect(some<string>())
  }
  return (first?: any, second?: any) => {
    if (typeof first === "function") return (request: Incoming, context: unknown) => guard(request, context, first)
    return first instanceof Request ? guard(first, second) : Promise.resolve(session("authjs.session-token"))
  }
}

export default function NextAuth(first: Options, res?: unknown) {
  // Version 4 gives the handler of its own routes, or is given the request at once.
  if (res) return answer(first, res)
  const handlers = { GET: answer, POST: answer }
  return Object.assign(answer, { auth: authOf(first), handlers, signIn: unread, signOut: unread })
}
