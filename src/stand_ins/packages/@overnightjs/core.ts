import express, { Router } from "express"
import { addRoute, type Callback, membersOf, type Next, type Options, type Request, type Response } from "oas-extract"
import { newestFirst, noting, ownNotes } from "oas-extract/notes"

const NOTES = "overnightjs"

const note = (kind: string) => (value?: unknown) => noting(NOTES, { kind, value })
const route = (verb: string) => (path?: string) => note("route")({ verb, path: path === undefined ? "" : `/${path}` })

export const [All, Get, Post, Put, Patch, Delete, Head] = ["all", "get", "post", "put", "patch", "delete", "head"].map(route)
const options = route("options")
export { options as Options }
export const [Controller, ClassOptions, ChildControllers] = ["path", "options", "children"].map(note)
export const [Middleware, ErrorMiddleware, Wrapper] = ["before", "onError", "wrapper"].map(note)
export { ChildControllers as Children, ErrorMiddleware as ClassErrorMiddleware, Middleware as ClassMiddleware, Wrapper as ClassWrapper }

const catching = (handler: Callback, onError: Callback) => (req: Request, res: Response, next: Next) => {
  try {
    handler(req, res, next)
  } catch (error) {
    onError(error, req, res, next)
  }
}

function mount(parent: Options, controller: Options, makeRouter: Callback, before: unknown[]) {
  const type = controller.constructor
  /** The uppermost decorator's come first. */
  const noted = (kind: string, field?: string) =>
    newestFirst(ownNotes(NOTES, type)).filter((it) => it.kind === kind && it.field === field).flatMap((it) => it.value)
  const [path] = noted("path")
  if (path === undefined) return
  const router = makeRouter(noted("options")[0])
  for (const it of noted("before")) router.use(it)
  for (const { name } of membersOf(type)) {
    const own = (req: Request, res: Response, next: Next) => controller[name](req, res, next)
    const wrapped = [noted("wrapper")[0], noted("wrapper", name)[0]].reduce((inner, wrap) => (wrap ? wrap(inner) : inner), own)
    const handler = noted("onError", name).reduce(catching, wrapped)
    for (const it of noted("route", name)) addRoute(type, name, router, it.verb, [it.path, ...noted("before", name), handler])
  }
  for (const child of noted("children")) mount(router, child, makeRouter, [])
  for (const it of noted("onError")) router.use(it)
  parent.use(`/${path}`, ...before, router)
}

export class Server {
  readonly app: Options

  constructor(public showLogs = false) {
    this.app = express()
  }

  addControllers(controllers: Options, makeRouter: Callback = Router, middleware?: unknown) {
    for (const it of [controllers].flat()) mount(this.app, it, makeRouter, middleware ? [middleware] : [])
  }
}
