import express, { Router } from "express"
import type { Container } from "inversify"
import { addRoute, type Callback, type Class, isEmpty, isProxy, type Next, type Options, type Request, type Response, surely, unread } from "oas-extract"
import { addNotes, allNotes, Everywhere, newestFirst, noting, ownNotes } from "oas-extract/notes"

export { BaseHttpController } from "inversify-express-utils/results"

const NOTES = "inversify-express-utils"

export const controller = (path: string, ...before: unknown[]) => (type: Class) => {
  addNotes(NOTES, Everywhere, [{ type, path, before }])
}

export const withMiddleware = (...before: unknown[]) => noting(NOTES, { kind: "before", before })
export const httpMethod = (verb: string, path: string, ...before: unknown[]) => noting(NOTES, { kind: "route", verb, path, before })
const route = (verb: string) => (path: string, ...before: unknown[]) => httpMethod(verb, path, ...before)
export const [all, httpGet, httpPost, httpPut, httpPatch, httpDelete, httpHead, httpOptions] = ["all", "get", "post", "put", "patch", "delete", "head", "options"].map(route)

const parameter = (read: Callback) => (name?: string) => (target: Options, field: string, position: number) => {
  addNotes(NOTES, target.constructor, [{ kind: "parameter", field, position, read: (context: Options) => read(context, name) }])
}
const part = (key: string) => parameter(({ request: req }, name) => (name === undefined ? req[key] : req[key][key === "headers" ? name.toLowerCase() : name]))

export const [requestParam, queryParam, requestHeaders, cookies] = ["params", "query", "headers", "cookies"].map(part)
export const requestBody = parameter((it) => it.request.body)
export const request = parameter((it) => it.request)
export const response = parameter((it) => it.response)
export const next = parameter((it) => it.next)
export const principal = parameter((it) => it.user)

export class BaseMiddleware {
  httpContext: Options
}

const ANONYMOUS = { details: null, isAuthenticated: async () => false, isInRole: async () => false, isResourceOwner: async () => false }

const segment = (path: string): string => (path.startsWith("/") || path.startsWith(".") ? "" : "/") + (path.endsWith("/") ? path.slice(0, -1) : path)

const contextOf = (req: Request, res: Response) => ({ request: req, response: res, user: res.locals["~principal"], container: unread })

const action = (instance: Options, method: string, readers: Callback[]) => async (req: Request, res: Response, go: Next) => {
  try {
    const context = contextOf(req, res)
    instance.httpContext = context
    const result = await instance[method](...readers.map((read) => read({ ...context, next: go })), req, res, go)
    if (isProxy(result)) result.send(res)
    else if (!res.headersSent && result !== undefined) res.send(result)
  } catch (error) {
    go(error)
  }
}

export class InversifyExpressServer {
  private readonly setups: Options

  constructor(
    private readonly container: Container,
    private readonly router?: Options,
    private readonly routing?: Options,
    private readonly app?: Options,
    private readonly authProvider?: Class,
  ) {
    this.setups = { before() {}, after() {} }
  }

  setConfig(setUp: Callback) {
    this.setups.before = setUp
    return this
  }

  setErrorConfig(setUp: Callback) {
    this.setups.after = setUp
    return this
  }

  build() {
    const [app, router] = [this.app ?? express(), this.router ?? Router()]
    const provider = this.authProvider && this.container.resolve(this.authProvider)
    app.use(async (req: Request, res: Response, go: Next) => {
      res.locals["~principal"] = provider ? await provider.getUser(req, res, go) : ANONYMOUS
      go()
    })
    this.setups.before(app)
    for (const it of newestFirst(ownNotes(NOTES, Everywhere))) this.register(router, it)
    app.use(this.routing?.rootPath ?? "/", router)
    this.setups.after(app)
    return app
  }

  private register(router: Options, { type, path, before }: Options) {
    const instance = this.container.resolve(type)
    const noted = (kind: string, field?: string) => allNotes(NOTES, type).filter((it) => it.kind === kind && it.field === field)
    const added = (field?: string) => noted("before", field).flatMap((it) => it.before)
    for (const own of allNotes(NOTES, type).filter((it) => it.kind === "route")) {
      const middlewares = [...before, ...added(), ...own.before, ...added(own.field)].map((it) => this.middleware(it))
      const declared: unknown[] = isEmpty(noted("parameter", own.field)) ? [] : Reflect.getMetadata("design:paramtypes", type.prototype, own.field)
      const readers = declared.flatMap((_, position) => noted("parameter", own.field).filter((it) => it.position === position).map((it) => it.read))
      addRoute(type, own.field, router, own.verb, [segment(path) + segment(own.path), ...middlewares, action(instance, own.field, readers)])
    }
  }

  private middleware(given: unknown) {
    if (!this.container.isBound(given)) return given
    const bound = this.container.get(given)
    if (!surely(bound instanceof BaseMiddleware)) return bound
    return (req: Request, res: Response, go: Next) => {
      bound.httpContext = contextOf(req, res)
      return bound.handler(req, res, go)
    }
  }
}
