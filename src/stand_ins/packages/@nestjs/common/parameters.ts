// The decorators of a method's parameters. Each notes how its value is read from the context.
import { type Callback, type Context, kindOf, majorOf, type Options, type Request as Incoming, some, surely } from "oas-extract"

const noting = (argument: Options) => (target: unknown, name: string, position: number) => Reflect.defineMetadata(`~argument${position}`, argument, target, name)

const isPipe = (given: any) => surely(typeof (given?.prototype ?? given)?.transform === "function")

const isOptions = (given: any) =>
  majorOf("@nestjs/common") >= 12 &&
  surely(typeof given === "object") &&
  kindOf(given?.schema ?? given?.pipes) !== "none" &&
  surely(Object.keys(given).every((key) => key === "schema" || key === "pipes"))

/** Data for `read` may come first. Then come options, pipes or both. */
const piped = (type: string, read: Callback, isData: Callback) => (...given: Options[]) => {
  const hasData = given[0] === undefined || (!isOptions(given[0]) && isData(given[0]))
  const [data, rest] = hasData ? [given[0], given.slice(1)] : [undefined, given]
  if (!isOptions(rest[0])) return noting({ type, read, data, pipes: rest })
  return noting({ type, read, data, schema: rest[0].schema, pipes: [...(rest[0].pipes ?? []), ...rest.slice(1)] })
}

const requestIn = (context: Context): Incoming => context.switchToHttp().getRequest()
const isName = (given: unknown) => surely(typeof given === "string")
const partOf = (part: string) => (name: string | undefined, context: Context) => (name ? requestIn(context)[part][name] : requestIn(context)[part])
const plain = (read: Callback) => () => noting({ read: (_data: unknown, context: Context) => read(requestIn(context)) })

export const createParamDecorator = (read: Callback) => piped("custom", read, (given: unknown) => !isPipe(given))
export const Body = piped("body", partOf("body"), isName)
export const Query = piped("query", partOf("query"), isName)
export const Param = piped("param", partOf("params"), isName)
export const UploadedFile = piped("custom", partOf("file"), isName)
export const UploadedFiles = piped("custom", partOf("files"), isName)
export const Headers = (name?: string) => noting({ read: partOf("headers"), data: name?.toLowerCase() })

export const Req = plain((req: Incoming) => req)
export const Session = plain((req: Incoming) => req.session)
export const RawBody = plain((req: Incoming) => req.rawBody)
export const Ip = plain(() => some<string>())
export const HostParam = plain(() => some())
export const Res = (options?: Options) => noting({ read: (_data: unknown, context: Context) => context.getResponse(), takesOver: !options?.passthrough })
export const Next = () => noting({ read: (_data: unknown, context: Context) => context.getNext(), takesOver: true })
