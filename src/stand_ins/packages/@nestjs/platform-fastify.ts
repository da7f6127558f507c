import {
  type Callback, harmless, type Instance, isKnown, isSame, maybe, type Next, type Options, proxy, type Request, type Response, some, surely, unread,
} from "oas-extract"
import { replyOf, requestOf } from "oas-extract/fastify-messages"
import { AbstractHttpAdapter } from "@nestjs/core/adapters"

const asMiddleware = (hook: Callback, takesPayload: boolean) => async (req: Request, res: Response, next: Next) => {
  const result = takesPayload ? hook(req, replyOf(req, res), some(), next) : hook(req, replyOf(req, res), next)
  if (hook.length < (takesPayload ? 4 : 3)) {
    await result
    next()
  }
}

async function keepsPayload(hook: Callback) {
  const payload = Symbol()
  let isKept = true
  const note = (given: unknown) => {
    if (given !== undefined && !surely(isSame(given, payload))) isKept = false
  }
  note(await hook(some(), harmless, payload, (_error: unknown, given: unknown) => note(given)))
  return surely(isKept)
}

/** As much of Fastify as an app's start and the usual plugins use. Routes that they add are not followed. */
function instanceOf(adapter: FastifyAdapter): Instance {
  const { routes, lateMiddlewares } = adapter
  const decorators: Options = {}
  const methods: Record<string, Callback> = {
    register: (plugin, options = {}) => (isKnown(plugin) ? plugin(instance, options, () => {}) : routes.use(plugin)),
    async addHook(name, hook) {
      if (name === "onRequest") routes.use(asMiddleware(hook, false))
      else if (["preParsing", "preValidation", "preHandler"].includes(name)) lateMiddlewares.push(asMiddleware(hook, name === "preParsing"))
      else if (["preSerialization", "onSend"].includes(name) && !(await keepsPayload(hook))) adapter.replacers.push(hook)
    },
    decorate: (name, value) => (decorators[name] = value),
    decorateRequest: (name, value) =>
      routes.use((req: Request, _res: Response, next: Next) => {
        req[name] = value
        next()
      }),
    decorateReply() {},
    addContentTypeParser() {},
    removeContentTypeParser() {},
  }
  const method = (name: string) => (first: unknown, second: unknown) => {
    if (methods[name]) methods[name](first, second)
    else unread(routes)
    return instance
  }
  const instance: Instance = proxy((name) => decorators[name] ?? (name.startsWith("has") ? maybe : method(name)))
  return instance
}

export class FastifyAdapter extends AbstractHttpAdapter {
  readonly isFastify: boolean = true
  private readonly instance: Instance

  constructor() {
    super()
    this.instance = instanceOf(this)
    this.routes.set("query parser", "simple")
    this.routes.use((req: Request, _res: Response, next: Next) => {
      requestOf(req)
      next()
    })
  }

  responseOf(req: Request, res: Response) {
    return replyOf(req, res)
  }

  getInstance() {
    return this.instance
  }

  register(plugin: unknown, options?: Options) {
    this.instance.register(plugin, options)
  }

  useBodyParser() {}

  redirect(response: Response, status: number, url: string) {
    response.status(status).redirect(url)
  }
}
