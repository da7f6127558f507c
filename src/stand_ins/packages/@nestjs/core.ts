import { type Context, type Options, surely } from "oas-extract"
import { application, currentRequest, provided } from "oas-extract/nest"
import { SetMetadata } from "@nestjs/common/metadata"
import { AbstractHttpAdapter } from "@nestjs/core/adapters"
import { answerError } from "@nestjs/core/steps"
import { ExpressAdapter } from "@nestjs/platform-express"

export { AbstractHttpAdapter }
export const APP_GUARD = "APP_GUARD"
export const APP_INTERCEPTOR = "APP_INTERCEPTOR"
export const APP_PIPE = "APP_PIPE"
export const APP_FILTER = "APP_FILTER"
export const REQUEST = "REQUEST"

export class ModuleRef {}
export class HttpAdapterHost {}

export class Reflector {
  static createDecorator(options: Options = {}) {
    const KEY = options.key ?? Symbol()
    return Object.assign((value: unknown) => SetMetadata(KEY, (options.transform ? options.transform(value) : value) ?? {}), { KEY })
  }

  get(key: any, target: unknown) {
    return Reflect.getMetadata(surely(typeof key === "function") ? key.KEY : key, target)
  }

  getAll(key: unknown, targets: unknown[]) {
    return targets.map((it) => this.get(key, it))
  }

  getAllAndOverride(key: unknown, targets: unknown[]) {
    for (const target of targets) {
      const found = this.get(key, target)
      if (found !== undefined) return found
    }
  }

  getAllAndMerge(key: unknown, [first, second]: unknown[]) {
    const [a, b] = [this.get(key, first), second && this.get(key, second)]
    if (a === undefined || b === undefined) return typeof (a ?? b ?? []) === "object" ? (a ?? b ?? []) : [a ?? b]
    if (Array.isArray(a)) return a.concat(b)
    return typeof a === "object" ? { ...a, ...b } : [a, b]
  }
}

export class BaseExceptionFilter {
  catch(error: unknown, host: Context) {
    answerError(error, host, provided(HttpAdapterHost).httpAdapter)
  }
}

function modulePaths(routes: Options[], start: string): Options[] {
  return routes.flatMap((route) => {
    const { module, path = "", children = [] } = typeof route === "function" ? { module: route } : route
    const whole = `${start}/${path}`.replace("//", "/")
    return [{ provide: "~module path", useValue: { module, path: whole } }, ...modulePaths(children, whole)]
  })
}

export class RouterModule {
  static register(routes: Options[]) {
    return { module: RouterModule, providers: modulePaths(routes, "") }
  }
}

class CoreModule {}

export const NestFactory = {
  async create(root: unknown, second?: Options, third?: Options) {
    const httpAdapter = surely(second instanceof AbstractHttpAdapter) ? second : new ExpressAdapter()
    if ((third ?? second)?.bodyParser !== false) httpAdapter.useBodyParser("json")
    const providers = [Reflector, { provide: HttpAdapterHost, useValue: { httpAdapter } }, { provide: REQUEST, useValue: currentRequest }]
    return application(root, { module: CoreModule, global: true, providers, exports: providers }, httpAdapter)
  },
}
