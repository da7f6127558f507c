import { ExplicitError, type Options, some } from "oas-extract"

export class HttpException extends ExplicitError {
  constructor(
    private readonly response: unknown,
    private readonly status: number,
  ) {
    super()
  }

  getResponse() {
    return this.response
  }

  getStatus() {
    return this.status
  }

  static createBody(given: any, error: unknown, statusCode: number) {
    if (!given) return { message: error, statusCode }
    if (typeof given === "object" && !Array.isArray(given)) return given
    return { message: given, error, statusCode }
  }
}

/** A second argument may hold options in place of the description, which is then left out. */
const withStatus = (status: number) =>
  class extends HttpException {
    constructor(given?: unknown, second: Options = some<string>()) {
      super(HttpException.createBody(given, typeof second === "string" ? second : second.description, status), status)
    }
  }

export class BadRequestException extends withStatus(400) {}
export class UnauthorizedException extends withStatus(401) {}
export class ForbiddenException extends withStatus(403) {}
export class NotFoundException extends withStatus(404) {}
export class MethodNotAllowedException extends withStatus(405) {}
export class NotAcceptableException extends withStatus(406) {}
export class RequestTimeoutException extends withStatus(408) {}
export class ConflictException extends withStatus(409) {}
export class GoneException extends withStatus(410) {}
export class PreconditionFailedException extends withStatus(412) {}
export class PayloadTooLargeException extends withStatus(413) {}
export class UnsupportedMediaTypeException extends withStatus(415) {}
export class ImATeapotException extends withStatus(418) {}
export class MisdirectedException extends withStatus(421) {}
export class UnprocessableEntityException extends withStatus(422) {}
export class InternalServerErrorException extends withStatus(500) {}
export class NotImplementedException extends withStatus(501) {}
export class BadGatewayException extends withStatus(502) {}
export class ServiceUnavailableException extends withStatus(503) {}
export class GatewayTimeoutException extends withStatus(504) {}
export class HttpVersionNotSupportedException extends withStatus(505) {}

/** What a pipe throws, by its options `exceptionFactory` and `errorHttpStatusCode`. */
export function refusal(options: Options, message: unknown) {
  if (options?.exceptionFactory) return options.exceptionFactory(message)
  const statusCode = options?.errorHttpStatusCode ?? 400
  return statusCode === 400 ? new BadRequestException(message) : new HttpException({ message, error: some<string>(), statusCode }, statusCode)
}
