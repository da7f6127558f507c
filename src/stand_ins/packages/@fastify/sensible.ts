import fp from "fastify-plugin"
import createError, { HttpError } from "http-errors"
import { harmless, type Instance, type Options, type Response, unread } from "oas-extract"

const STATUSES = {
  badRequest: 400,
  unauthorized: 401,
  paymentRequired: 402,
  forbidden: 403,
  notFound: 404,
  methodNotAllowed: 405,
  notAcceptable: 406,
  proxyAuthenticationRequired: 407,
  requestTimeout: 408,
  conflict: 409,
  gone: 410,
  lengthRequired: 411,
  preconditionFailed: 412,
  payloadTooLarge: 413,
  uriTooLong: 414,
  unsupportedMediaType: 415,
  rangeNotSatisfiable: 416,
  expectationFailed: 417,
  imateapot: 418,
  misdirectedRequest: 421,
  unprocessableEntity: 422,
  locked: 423,
  failedDependency: 424,
  tooEarly: 425,
  upgradeRequired: 426,
  preconditionRequired: 428,
  tooManyRequests: 429,
  requestHeaderFieldsTooLarge: 431,
  unavailableForLegalReasons: 451,
  internalServerError: 500,
  notImplemented: 501,
  badGateway: 502,
  serviceUnavailable: 503,
  gatewayTimeout: 504,
  httpVersionNotSupported: 505,
  variantAlsoNegotiates: 506,
  insufficientStorage: 507,
  loopDetected: 508,
  bandwidthLimitExceeded: 509,
  notExtended: 510,
  networkAuthenticationRequired: 511,
}

const getHttpError = (status: number) => new HttpError(status, {})
const makers = Object.entries(STATUSES).map(([name, status]): [string, () => HttpError] => [name, () => getHttpError(status)])

export const httpErrors = { ...Object.fromEntries(makers), getHttpError, createError, HttpError }
export { HttpError }

function ok(condition: unknown, status: number) {
  if (!condition) throw getHttpError(status)
}
const comparing = (test: (a: unknown, b: unknown) => boolean) => (a: unknown, b: unknown, status: number) => ok(test(a, b), status)
const [equal, notEqual] = [comparing((a, b) => a === b), comparing((a, b) => a !== b)]
const assert = Object.assign(ok, { ok, equal, notEqual, strictEqual: equal, notStrictEqual: notEqual })

export const fastifySensible = fp((app: Instance, options: Options) => {
  app.decorate("httpErrors", httpErrors).decorate("assert", assert).decorate("to", unread)
  for (const [name, make] of [...makers, ["getHttpError", getHttpError] as const]) {
    app.decorateReply(name, function (this: Response, status: number) {
      return this.send(make(status))
    })
  }
  for (const name of ["vary", "cacheControl", "preventCache", "revalidate", "staticCache", "stale", "maxAge"]) {
    app.decorateReply(name, function (this: Response) {
      return this
    })
  }
  app.decorateRequest("forwarded", harmless)
  const [number, string] = [{ type: "number" }, { type: "string" }]
  if (options.sharedSchemaId) app.addSchema({ $id: options.sharedSchemaId, type: "object", properties: { statusCode: number, code: string, error: string, message: string } })
})

export default fastifySensible
