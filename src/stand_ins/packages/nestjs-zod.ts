import { BadRequestException, InternalServerErrorException } from "@nestjs/common/exceptions"
import { StreamableFile } from "@nestjs/common/file-stream"
import { type Argument, noteEnforced } from "@nestjs/common/pipes"
import { Reflector } from "@nestjs/core"
import { type Callback, kindOf, type Options, type Schema, some, surely, unread } from "oas-extract"
import { map } from "rxjs"

const [SCHEMA, REPLY] = ["nestjs-zod:schema", "ZOD_SERIALIZER_DTO_OPTIONS"]

export function createZodDto(given: Schema, options?: Options) {
  class Dto {
    static readonly isZodDto = true
    static readonly schema = given
    static readonly codec = !!options?.codec

    static create(input: unknown) {
      return given.parse(input)
    }
  }
  Reflect.defineMetadata(SCHEMA, given, Dto)
  return Dto
}

const isDto = (type: unknown): boolean => kindOf(type) === "class" && kindOf(Reflect.getMetadata(SCHEMA, type)) !== "none"
const schemaIn = (given: Options): Schema => (isDto(given) ? given.schema : given)

export class ZodValidationException extends BadRequestException {
  constructor(private readonly error: unknown) {
    super({ statusCode: 400, message: "Validation failed", errors: some<{ code: string; path: (string | number)[]; message: string }[]>() })
  }

  getZodError() {
    return this.error
  }
}

export class ZodSerializationException extends InternalServerErrorException {
  constructor(private readonly error: unknown) {
    super()
  }

  getZodError() {
    return this.error
  }
}

export function validate(value: unknown, given: Options, refuse: Callback = (error) => new ZodValidationException(error)) {
  try {
    return schemaIn(given).parse(value)
  } catch (error) {
    throw refuse(error)
  }
}

export const createZodValidationPipe = ({ createValidationException, strictSchemaDeclaration }: Options = {}) =>
  class {
    private readonly own: Options

    constructor(schemaOrDto?: Options) {
      this.own = { schemaOrDto }
    }

    transform(value: unknown, argument: Argument) {
      const { metatype } = argument
      const given = this.own.schemaOrDto ?? (isDto(metatype) ? metatype : undefined)
      if (kindOf(given) !== "none") {
        noteEnforced(argument, schemaIn(given))
        return validate(value, given, createValidationException)
      }
      if (strictSchemaDeclaration) throw new InternalServerErrorException()
      return value
    }
  }

export const ZodValidationPipe = createZodValidationPipe()

export const ZodSerializerDto = (dto: Options) => (target: unknown, _name?: string, descriptor?: PropertyDescriptor) => {
  Reflect.defineMetadata(REPLY, Array.isArray(dto) ? { dto: dto[0], isList: true } : { dto }, descriptor ? descriptor.value : target)
}

export const ZodResponse = ({ status, type }: Options) => (target: unknown, name: string, descriptor: PropertyDescriptor) => {
  if (status) Reflect.defineMetadata("__httpCode__", status, descriptor.value)
  ZodSerializerDto(type)(target, name, descriptor)
}

function serialized(reply: unknown, { dto, isList }: Options) {
  // A codec runs its schema backwards.
  if (isDto(dto) && dto.codec) return unread(reply)
  return validate(reply, isList ? schemaIn(dto).array() : dto, (error) => new ZodSerializationException(error))
}

export class ZodSerializerInterceptor {
  constructor(protected readonly reflector: Reflector) {}

  intercept(context: Options, next: Options) {
    const wanted = this.reflector.getAllAndOverride(REPLY, [context.getHandler(), context.getClass()])
    return next.handle().pipe(map((reply: unknown) => (wanted && !surely(reply instanceof StreamableFile) ? serialized(reply, wanted) : reply)))
  }
}

export const createZodSerializerInterceptor = () => ZodSerializerInterceptor
export const cleanupOpenApiDoc = (document: unknown) => document
export const patchNestJsSwagger = () => {}
