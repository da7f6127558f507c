import { ExplicitError, type Options, type Response, some } from "oas-extract"

export class HttpError extends ExplicitError {
  constructor(
    public httpCode: number,
    message?: string,
  ) {
    super(message)
  }
}

const withStatus = (status: number) =>
  class extends HttpError {
    constructor(message?: string) {
      super(status, message)
    }
  }

export class BadRequestError extends withStatus(400) {}
export class UnauthorizedError extends withStatus(401) {}
export class ForbiddenError extends withStatus(403) {}
export class NotFoundError extends withStatus(404) {}
export class MethodNotAllowedError extends withStatus(405) {}
export class NotAcceptableError extends withStatus(406) {}
export class UnprocessableEntityError extends withStatus(422) {}
export class InternalServerError extends withStatus(500) {}

/** The default handler. An error's own keys are sent too, and its `toJSON` may give anything. */
export function sendError(error: Options, res: Response, isJson: boolean) {
  res.status(error instanceof HttpError ? error.httpCode : 500)
  if (isJson) res.json(some<{ name?: string; message?: string; stack?: string; [other: string]: unknown }>())
  else res.send(some<string>())
}
