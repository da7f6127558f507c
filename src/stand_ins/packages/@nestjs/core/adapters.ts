import express from "express"
import { type Callback, type Options, type Request, type Response, some } from "oas-extract"
import { send } from "oas-extract/nest"

export abstract class AbstractHttpAdapter {
  /** The Express app that holds the routes, whichever server runs them. */
  readonly routes: Options
  /** What runs between the middlewares of the modules and the routes. */
  readonly lateMiddlewares: Callback[]
  /** The hooks that may send something else than a method gives. */
  readonly replacers: Callback[]
  abstract readonly isFastify: boolean

  constructor(routes: Options = express()) {
    this.routes = routes
    this.lateMiddlewares = []
    this.replacers = []
  }

  reply(response: Response, body: unknown, status?: number) {
    if (status !== undefined) response.status(status)
    send(this, response, body)
  }

  status(response: Response, status: number) {
    return response.status(status)
  }

  setHeader(response: Response, name: string, value: unknown) {
    return response.header(name, value)
  }

  isHeadersSent() {
    return false
  }

  getRequestUrl() {
    return some<string>()
  }

  getRequestMethod(request: Request) {
    return request.method
  }
}
