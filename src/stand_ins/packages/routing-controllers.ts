import { json, text } from "body-parser"
import express from "express"
import { globSync } from "glob"
import multer from "multer"
import { addRoute, type Callback, type Class, isEmpty, isKnown, kindOf, lineageOf, membersOf, type Next, type Options, type Request, type Response, some, unread } from "oas-extract"
import { toPlain } from "oas-extract/class-plans"
import { sameAs } from "oas-extract/injection"
import { addNotes, Everywhere, newestFirst, type Note, noting, ownNotes } from "oas-extract/notes"
import { has } from "oas-extract/validators"
import { ForbiddenError, NotFoundError, sendError, UnauthorizedError } from "routing-controllers/errors"
import { argumentOf, NOTES } from "routing-controllers/parameters"

export * from "routing-controllers/errors"
export * from "routing-controllers/parameters"

const CONTAINER = "routing-controllers:container"

const declaring = (note: Note) => (token: Class) => {
  addNotes(NOTES, Everywhere, [{ ...note, token }])
}
const note = (kind: string) => (...values: unknown[]) => noting(NOTES, { kind, values })
const route = (verb: string) => (path = "", options?: Options) => noting(NOTES, { kind: "route", verb, path, options })

export const Controller = (path = "", options?: Options) => declaring({ list: "controllers", path, options })
export const JsonController = (path = "", options?: Options) => declaring({ list: "controllers", path, options, isJson: true })
export const Middleware = ({ type = "before", priority = 0 }: Options = {}) => declaring({ list: "middlewares", type, priority })
export const Interceptor = () => declaring({ list: "interceptors" })
export const [All, Get, Post, Put, Patch, Delete, Head] = ["all", "get", "post", "put", "patch", "delete", "head"].map(route)
export const [Authorized, HttpCode, OnNull, OnUndefined, ContentType, Redirect, Render] = ["roles", "status", "null", "undefined", "type", "redirect", "render"].map(note)
export const [UseBefore, UseAfter, UseInterceptor, ResponseClassTransformOptions, Header, Location] = ["before", "after", "intercept", "plain", "header", "location"].map(note)

export function useContainer(container: Options) {
  addNotes(CONTAINER, Everywhere, [container])
}

function instanceOf(type: Class) {
  const containers = ownNotes(CONTAINER, Everywhere)
  return isEmpty(containers) ? new type() : containers[0].get(type)
}

const handlesErrors = (type: Class): boolean => has(membersOf(type), (it) => it.name === "error" && !it.isField)

function middlewareOf(given: Options, onError: Callback): Callback {
  if (kindOf(given) !== "class") return given
  const instance = instanceOf(given)
  if (handlesErrors(given)) return (error, req, res, next) => instance.error(error, req, res, next)
  return async (req, res, next) => {
    try {
      await instance.use(req, res, next)
    } catch (error) {
      onError(error, res, next, false)
    }
  }
}

/** `status` may be a class of errors too. */
function replyWithout(status: Options, res: Response, isNullSent: boolean) {
  if (kindOf(status) === "class") throw new status()
  return isNullSent ? res.status(status).json(null) : res.status(status).end()
}

function reply(result: unknown, res: Response, own: Options) {
  if (own.type) res.type(own.type)
  if (own.redirect) return res.redirect(own.redirect)
  if (own.render) return res.render(own.render)
  if (result === undefined) return replyWithout(own.undefined ?? NotFoundError, res, false)
  if (result === null) return replyWithout(own.null ?? 204, res, own.isJson && !!own.null)
  if (own.status) res.status(own.status)
  const body = own.transforms ? toPlain(result, own.plain) : result
  if (own.isJson) res.json(body)
  else res.send(body)
}

function addAction(server: Options, app: Options, controller: Note, { verb, path, field, options }: Note, interceptors: Class[], onError: Callback) {
  const type = controller.token
  const noted = (kind: string, name?: string) => ownNotes(NOTES, type).filter((it) => it.kind === kind && it.field === name)
  const both = (kind: string) => [...noted(kind), ...noted(kind, field)]
  const valuesOf = (kind: string) => both(kind).flatMap((it) => it.values)
  const first = (kind: string) => noted(kind, field)[0]?.values[0]
  const isJson = first("type") ? first("type").includes("json") : !!controller.isJson
  const own = {
    ...Object.fromEntries(["status", "type", "redirect", "render"].map((kind) => [kind, first(kind)])),
    undefined: first("undefined") ?? app.defaults?.undefinedResultCode,
    null: first("null") ?? app.defaults?.nullResultCode,
    plain: first("plain") ?? app.classToPlainTransformOptions,
    transforms: app.classTransformer !== false && { ...controller.options, ...options }.transformResponse !== false,
    isJson,
  }
  const parameters = noted("parameter", field)
  const types: Class[] = Reflect.getMetadata("design:paramtypes", type.prototype, field)
  const readers = types.map((it, position) => {
    const [found] = parameters.filter((each) => each.position === position)
    // It may have a decorator that is not read.
    return (action: Options) => (found ? argumentOf(found, it, action, app) : unread(action.request))
  })
  const changes = [...interceptors, ...valuesOf("intercept")].map((it) => (kindOf(it) === "class" ? instanceOf(it) : { intercept: it }))
  const instance = instanceOf(type)
  const roles = valuesOf("roles").flat()
  const guarded = (work: Callback) => async (request: Request, response: Response, next: Next) => {
    try {
      await work({ request, response, next })
    } catch (error) {
      onError(error, response, next, isJson)
    }
  }
  const refusal = isEmpty(roles) ? UnauthorizedError : ForbiddenError
  const authorize = guarded(async (action) => {
    if (!(await app.authorizationChecker(action, roles))) throw new refusal()
    action.next()
  })
  const handle = guarded(async (action) => {
    const args = []
    for (const read of readers) args.push(await read(action))
    let result = await instance[field](...args, action.request)
    for (const it of changes) result = await it.intercept(action, result)
    if (!action.response.headersSent) reply(result, action.response, own)
  })
  const prefix: string = app.routePrefix ?? ""
  addRoute(type, field, server, verb, [
    (prefix === "" || prefix.includes("/") ? prefix : `/${prefix}`) + controller.path + path,
    ...valuesOf("before").map((it) => middlewareOf(it, onError)),
    ...(has(parameters, (it) => it.part === "body") ? [isJson ? json() : text()] : []),
    ...(isEmpty(both("roles")) ? [] : [authorize]),
    ...parameters.filter((it) => it.upload).map((it) => multer()[it.upload](it.name)),
    handle,
    ...valuesOf("after").filter(handlesErrors).map((it) => middlewareOf(it, onError)),
  ])
}

function classesOf(given: Options, server: Options): Class[] {
  if (kindOf(given) === "class") return [given]
  // A pattern may name the compiled files.
  const files = isKnown(given) ? globSync(given.replace("*.js", "*.{js,ts}")) : some()
  return isKnown(files) ? files.flatMap((file: string) => Object.values(require(file))) : unread(server)
}

/** Without a list in the options, every decorated class counts. */
function listed(server: Options, app: Options, list: string): Note[] {
  const given = app[list] ?? []
  const classes = [...given].flatMap((it) => classesOf(it, server))
  return ownNotes(NOTES, Everywhere).filter((it) => it.list === list && (isEmpty(given) || has(classes, (type) => sameAs(type)(it))))
}

const byPriority = (sorted: Note[], added: Note): Note[] => [
  ...sorted.filter((it) => it.priority >= added.priority),
  added,
  ...sorted.filter((it) => it.priority < added.priority),
]

export function useExpressServer(server: Options, app: Options = {}) {
  const onError = (error: unknown, res: Response, next: Next, isJson: boolean) => (app.defaultErrorHandler === false ? next(error) : sendError(error, res, isJson))
  const middlewares = listed(server, app, "middlewares")
  const use = (type: string) => {
    const all = middlewares.filter((it) => it.type === type)
    for (const it of all.reduce(byPriority, [])) server.use(app.routePrefix || "/", middlewareOf(it.token, onError))
  }
  const interceptors = newestFirst(listed(server, app, "interceptors")).map((it) => it.token)
  use("before")
  for (const controller of listed(server, app, "controllers")) {
    const [own, ...inherited] = lineageOf(controller.token).map((it) => ownNotes(NOTES, it).filter((each) => each.kind === "route"))
    const routes = [...own, ...inherited.flat().filter((it) => !has(own, (other) => other.field === it.field))]
    for (const it of routes) addAction(server, app, controller, it, interceptors, onError)
  }
  use("after")
  return server
}

export const createExpressServer = (app?: Options) => useExpressServer(express(), app)
