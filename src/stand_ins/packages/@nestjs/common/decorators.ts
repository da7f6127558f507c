// The decorators of classes and methods. `src/backends/nest` reads what they note.
import { type Callback, type Options, type Response, some } from "oas-extract"
import { appended, applyDecorators, type Decorator, SetMetadata } from "@nestjs/common/metadata"

export enum RequestMethod { GET, POST, PUT, DELETE, PATCH, ALL, OPTIONS, HEAD, SEARCH }
export enum VersioningType { URI, HEADER, MEDIA_TYPE, CUSTOM }
export const VERSION_NEUTRAL = "~neutral"

export const Module = (parts: Options) => (target: unknown) => {
  for (const name of ["imports", "providers", "controllers", "exports"]) Reflect.defineMetadata(name, parts[name], target)
}
export const Global = () => SetMetadata("__module:global__", true)
export const forwardRef = (get: Callback) => ({ forwardRef: get })

export const Inject = (token?: unknown) => (target: any, name?: string, position?: number) => {
  if (position === undefined) appended("~fields", [{ name, token }])(target.constructor)
  else if (token !== undefined) applyDecorators(SetMetadata(`~token${position}`, token), appended("~tokens", [token]))(target)
}

export const Controller = (given: Options = "") => (target: unknown) => {
  const options = typeof given === "object" && !Array.isArray(given) ? given : { path: given }
  Reflect.defineMetadata("path", options.path ?? "", target)
  if (options.version) Reflect.defineMetadata("__version__", options.version, target)
  if (options.host) Reflect.defineMetadata("host", options.host, target)
}

const route = (method: RequestMethod) => (path: unknown = ""): Decorator => (_target, _key, descriptor) => {
  Reflect.defineMetadata("path", path, descriptor.value)
  Reflect.defineMetadata("method", method, descriptor.value)
}
export const Get = route(RequestMethod.GET)
export const Post = route(RequestMethod.POST)
export const Put = route(RequestMethod.PUT)
export const Delete = route(RequestMethod.DELETE)
export const Patch = route(RequestMethod.PATCH)
export const All = route(RequestMethod.ALL)
export const Head = route(RequestMethod.HEAD)
export const Search = route(RequestMethod.SEARCH)
const OptionsRoute = route(RequestMethod.OPTIONS)
export { OptionsRoute }
export const RequestMapping = (options: Options = {}) => route(options.method ?? RequestMethod.GET)(options.path)

export const Version = (version: unknown) => SetMetadata("__version__", version)
export const HttpCode = (status: number) => SetMetadata("__httpCode__", status)
export const Header = (name: string, value: unknown) => appended("__headers__", [{ name, value: typeof value === "function" ? value() : value }])

export const Redirect = (url?: string, status: number = 302) =>
  SetMetadata("~answer", (adapter: Options, response: Response, result: Options) => adapter.redirect(response, result?.statusCode ?? status, url))
export const Render = () => SetMetadata("~answer", (_adapter: unknown, response: Response) => response.type("text/html").send(some<string>()))
export const Sse = (path?: unknown) =>
  applyDecorators(Get(path), SetMetadata("~answer", (_adapter: unknown, response: Response) => response.type("text/event-stream").send(some<string>())))

export const UseGuards = (...all: unknown[]) => appended("__guards__", all)
export const UseInterceptors = (...all: unknown[]) => appended("__interceptors__", all)
export const UsePipes = (...all: unknown[]) => appended("__pipes__", all)
export const UseFilters = (...all: unknown[]) => appended("__exceptionFilters__", all)
export const Catch = (...classes: unknown[]) => SetMetadata("__filterCatchExceptions__", classes)
