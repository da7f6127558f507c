import fp from "fastify-plugin"
import { addedType, type Callback, type Instance, isGenuine, isKnown, maybe, type Options, type Request, some, something } from "oas-extract"
import { optionsIn } from "oas-extract/validators"

class FastifyError extends Error {
  readonly name: string = "FastifyError"
  code = some<string>()
  statusCode: number

  constructor(statusCode = 401) {
    super()
    this.statusCode = statusCode
  }
}

/** Gives the result to a callback where there is one, and else as a promise. */
async function settled(work: () => unknown, callback: unknown) {
  if (typeof callback !== "function") return work()
  let result
  try {
    result = await work()
  } catch {
    return callback(new FastifyError())
  }
  callback(null, result)
}

function plugin(app: Instance, options: Options) {
  const { cookie, namespace, formatUser, trusted, decoratorName = "user" } = options
  const payload = addedType("FastifyJWT", "payload") ?? something()
  const user = addedType("FastifyJWT", "user") ?? payload

  function lookupToken(request: Request, given?: Options) {
    const { extractToken, onlyCookie } = { ...options.verify, ...optionsIn(given), ...optionsIn(given).verify }
    let token
    if (extractToken) token = extractToken(request)
    else if (!onlyCookie && request.headers.authorization?.startsWith("Bearer ")) {
      // It may have more words than two.
      if (maybe()) throw new FastifyError(400)
      token = request.headers.authorization
    } else if (cookie) token = request.cookies[cookie.cookieName]
    if (!token) throw new FastifyError(extractToken ? 400 : 401)
    return token
  }

  function verify(token: unknown) {
    if (!isGenuine(token)) throw new Error()
    return payload
  }

  async function logIn(request: Request, given: Options) {
    if (!isGenuine(lookupToken(request, given)) || (trusted && !(await trusted(request, payload)))) throw new FastifyError()
    request[decoratorName] = formatUser ? formatUser(payload) : user
    return request[decoratorName]
  }

  const jwt = {
    options,
    cookie,
    lookupToken,
    sign: (_payload: unknown, first?: unknown, second?: unknown) => {
      const callback = second ?? first
      return typeof callback === "function" ? callback(null, some<string>()) : some<string>()
    },
    verify: (token: unknown, first?: unknown, second?: Callback) => (typeof (second ?? first) === "function" ? settled(() => verify(token), second ?? first) : verify(token)),
    decode: () => some(),
  }
  const nameOf = (usual: string, ending: string) => (namespace ? (options[usual] ?? `${namespace}${ending}`) : usual)

  if (!namespace) app.decorate("jwt", jwt)
  else if (isKnown(app.jwt)) app.jwt[namespace] = jwt
  else app.decorate("jwt", { [namespace]: jwt })
  app.decorateRequest(decoratorName, null)
  app.decorateRequest(nameOf("jwtVerify", "JwtVerify"), function (this: Request, first?: unknown, second?: unknown) {
    return settled(() => logIn(this, first), second ?? first)
  })
  app.decorateRequest(nameOf("jwtDecode", "JwtDecode"), function (this: Request, first?: unknown, second?: unknown) {
    return settled(() => (lookupToken(this, first), something()), second ?? first)
  })
  app.decorateReply(nameOf("jwtSign", "JwtSign"), (_payload: unknown, first?: unknown, second?: unknown) => settled(() => some<string>(), second ?? first))
}

export const fastifyJwt = fp(plugin)
export default fastifyJwt
