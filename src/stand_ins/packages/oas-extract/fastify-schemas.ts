// What Fastify makes of a route's schemas.
import { type Callback, contentOf, isKnown, majorOf, markOf, type Next, type Options, passes, type Request, type Response, type Schema, some } from "oas-extract"
import { schemaOf } from "oas-extract/json-schema"
import { mapValues } from "oas-extract/validators"

/** The settings of a route, the schemas that it knows by name, and what stands for one that is not read. */
export type Route = { named: Options; unread: unknown; ajv?: Options; attachValidation?: boolean; formatter?: Callback; validatorCompiler?: Callback; serializerCompiler?: Callback }
export type Fault = { instancePath: string; schemaPath: string; keyword: string; params: Record<string, any>; message: string }

const AJV_DEFAULTS = { coerceTypes: "array", useDefaults: true, removeAdditional: true, knowsFormats: true }

export class ValidationError extends Error {
  readonly statusCode: number = 400
  readonly code: string = "FST_ERR_VALIDATION"
  readonly validation = [some<Fault>(), ...some<Fault[]>()]
  validationContext = some<string>()
}

/** Fastify 4 takes an object with none of these keywords for the properties of one. */
function spelledOut(given: Options): Options {
  const isShort = majorOf("fastify") < 5 && isKnown(given) && !(given.type || given.properties || given.$ref || given.allOf || given.anyOf || given.oneOf)
  return isShort ? { type: "object", properties: given } : given
}

/** A schema may be given for each media type. */
function forJson(given: Options): Options {
  return markOf(given, "content") && !markOf(given, "type") ? (given.content["application/json"]?.schema ?? true) : contentOf(given)
}

function withLowerCaseNames(headers: Options): Options {
  const entries = Object.entries(headers.properties).map(([name, it]) => [name.toLowerCase(), it])
  return { ...headers, properties: Object.fromEntries(entries), required: (headers.required ?? []).map((it: string) => it.toLowerCase()) }
}

/** What Ajv takes of one part of a request. All parts but the body are objects in any case. */
export function jsonRules(given: Options, part: string, { named, unread }: Route, options: Options): Schema {
  let root = spelledOut(given)
  if (part !== "body" && markOf(root, "properties")) root = { type: "object", ...(part === "headers" ? withLowerCaseNames(root) : root) }
  return schemaOf(root, { root, options, named, unread })
}

/** The check of one part, which tells whether the request can go on. */
function check(route: Route, given: Options, part: string, enforce: Callback): (req: Request) => boolean {
  const compiler = route.validatorCompiler
  const rulesOf = compiler === undefined ? undefined : markOf(compiler, "rulesOf")
  if (compiler !== undefined && !rulesOf) {
    const validate = compiler({ schema: given, httpPart: part === "query" ? "querystring" : part, method: some<string>(), url: some<string>() })
    return (req) => {
      const result = validate(req[part])
      if (typeof result === "boolean") return result
      if (result?.error) return false
      if (result?.value) req[part] = result.value
      return true
    }
  }
  const rules = rulesOf ? rulesOf(given, part, route) : jsonRules(given, part, route, { ...AJV_DEFAULTS, ...route.ajv?.customOptions })
  if (route.attachValidation) return (req) => passes(rules, req[part], true)
  return () => {
    enforce(part, rules)
    return true
  }
}

/** The middleware that checks a request. */
export function validator(route: Route, schema: Options, enforce: Callback) {
  const parts = { params: schema.params, body: schema.body, query: schema.querystring ?? schema.query, headers: schema.headers }
  const checks = mapValues(parts, (given: Options, part: string) => (given === undefined ? undefined : check(route, forJson(given), part, enforce)))
  const isValid = (req: Request, part: string) => !checks[part] || checks[part](req)
  return (req: Request, _res: Response, next: Next) => {
    if (isValid(req, "params") && isValid(req, "body") && isValid(req, "query") && isValid(req, "headers")) return next()
    if (!route.attachValidation) return next(validationError(route, undefined))
    req.validationError = validationError(route, undefined)
    next()
  }
}

export function validationError(route: Route, zodError: unknown) {
  if (zodError && markOf(route.validatorCompiler, "throwsZodError")) return zodError
  if (!route.formatter) return new ValidationError()
  const error = route.formatter([some<Fault>(), ...some<Fault[]>()], some<string>())
  return Object.assign(error, { statusCode: isKnown(error.statusCode) ? error.statusCode : 400, validation: some<Fault[]>(), validationContext: some<string>() })
}

/** The schema whose data a reply has. */
export function shape(route: Route, given: Options): Schema {
  const { serializerCompiler: compiler, named, unread } = route
  if (compiler !== undefined) return markOf(compiler, "shapeOf") ? markOf(compiler, "shapeOf")(forJson(given)) : unread
  const root = markOf(given, "content") ? forJson(given) : spelledOut(contentOf(given))
  return schemaOf(root, { root, options: { useDefaults: true }, named, unread, writes: true })
}
