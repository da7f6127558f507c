import { some } from "oas-extract"

export class HttpError extends Error {
  status: number
  statusCode: number
  expose: boolean
  #own: object

  constructor(status: number, own: object) {
    super()
    this.status = this.statusCode = status
    this.expose = status < 500
    this.#own = own
    Object.assign(this, own)
  }

  // The status is on the prototype, so JSON leaves it out.
  toJSON() {
    return { message: some<string>(), ...this.#own }
  }
}

function create(first: any, second?: unknown, third?: object) {
  const own = third ?? (typeof second === "object" && second ? second : {})
  return new HttpError(typeof first === "string" || first instanceof Error ? 500 : (first ?? 500), own)
}

const STATUSES = {
  BadRequest: 400,
  Unauthorized: 401,
  PaymentRequired: 402,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  NotAcceptable: 406,
  RequestTimeout: 408,
  Conflict: 409,
  Gone: 410,
  PreconditionFailed: 412,
  PayloadTooLarge: 413,
  UnsupportedMediaType: 415,
  UnprocessableEntity: 422,
  Locked: 423,
  TooManyRequests: 429,
  InternalServerError: 500,
  NotImplemented: 501,
  BadGateway: 502,
  ServiceUnavailable: 503,
  GatewayTimeout: 504,
}
const classes = Object.entries(STATUSES).flatMap(([name, status]) => [name, status].map((key) => [key, () => new HttpError(status, {})]))

export const isHttpError = (error: unknown) => error instanceof HttpError
export default Object.assign(create, Object.fromEntries(classes), { HttpError, isHttpError })
