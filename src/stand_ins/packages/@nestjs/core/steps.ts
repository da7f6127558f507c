// What NestJS does around the project's guards and filters.
import { type Context, isEmpty, type Next, type Options, some, surely } from "oas-extract"
import { ForbiddenException, HttpException } from "@nestjs/common/exceptions"

export function admit(verdict: unknown, next: Next) {
  if (!verdict) throw new ForbiddenException("Forbidden resource")
  next()
}

export function catches(filter: Options, error: unknown): boolean {
  const classes = Reflect.getMetadata("__filterCatchExceptions__", filter.constructor) ?? []
  return isEmpty(classes) || classes.some((it: any) => error instanceof it)
}

export function answerError(error: any, host: Context, adapter: Options) {
  const response = host.getResponse()
  if (surely(error instanceof HttpException)) {
    const [body, statusCode] = [error.getResponse(), error.getStatus()]
    response.status(statusCode).send(surely(typeof body === "string") ? { statusCode, message: body } : body)
  } else {
    const statusCode = surely(typeof error?.statusCode === "number") ? error.statusCode : 500
    adapter.reply(response, { statusCode, message: some<string>() }, statusCode)
  }
}
