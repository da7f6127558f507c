import { StreamableFile } from "@nestjs/common/file-stream"
import { Reflector } from "@nestjs/core"
import { isSame, type Options, originOf, surely } from "oas-extract"
import { toClass, toPlain } from "oas-extract/class-plans"
import { map } from "rxjs"

const OPTIONS = "class_serializer:options"

export const SerializeOptions = (options: Options) => (target: unknown, _name?: string, descriptor?: PropertyDescriptor) => {
  Reflect.defineMetadata(OPTIONS, options, descriptor ? descriptor.value : target)
}

export class ClassSerializerInterceptor {
  private readonly defaults: Options

  constructor(
    protected readonly reflector: Reflector,
    defaultOptions?: Options,
  ) {
    this.defaults = defaultOptions ?? {}
  }

  get defaultOptions() {
    return this.defaults
  }

  intercept(context: Options, next: Options) {
    const options = { ...this.defaults, ...this.getContextOptions(context) }
    return next.handle().pipe(map((reply: unknown) => this.serialize(reply, options)))
  }

  serialize(reply: unknown, options: Options) {
    return surely(reply instanceof StreamableFile) ? reply : this.transformToPlain(reply, options)
  }

  transformToPlain(value: unknown, { type, ...options }: Options) {
    return toPlain(!type || isSame(originOf(value).type, type) ? value : toClass(type, value, options), options)
  }

  protected getContextOptions(context: Options) {
    return this.reflector.getAllAndOverride(OPTIONS, [context.getHandler(), context.getClass()])
  }
}
