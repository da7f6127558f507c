import { type Options, some } from "oas-extract"

export class Boom extends Error {
  isBoom: boolean
  isServer: boolean
  data: unknown
  output: Options

  constructor(cause?: unknown, { statusCode = cause instanceof Boom ? cause.output.statusCode : 500, data = null }: Options = {}) {
    super()
    this.isBoom = true
    this.isServer = statusCode >= 500
    this.data = data
    this.output = { statusCode, payload: { statusCode, error: some<string>(), message: some<string>() }, headers: some() }
  }

  toJSON() {
    return some<Record<string, unknown>>()
  }
}

const of = (statusCode: number) => (message?: unknown, data?: unknown) => new Boom(message, { statusCode, data })

export const badRequest = of(400)
export const unauthorized = (message?: unknown) => of(401)(message)
export const paymentRequired = of(402)
export const forbidden = of(403)
export const notFound = of(404)
export const methodNotAllowed = of(405)
export const notAcceptable = of(406)
export const proxyAuthRequired = of(407)
export const clientTimeout = of(408)
export const conflict = of(409)
export const resourceGone = of(410)
export const lengthRequired = of(411)
export const preconditionFailed = of(412)
export const entityTooLarge = of(413)
export const uriTooLong = of(414)
export const unsupportedMediaType = of(415)
export const rangeNotSatisfiable = of(416)
export const expectationFailed = of(417)
export const teapot = of(418)
export const badData = of(422)
export const locked = of(423)
export const failedDependency = of(424)
export const tooEarly = of(425)
export const preconditionRequired = of(428)
export const tooManyRequests = of(429)
export const illegal = of(451)
export const badImplementation = of(500)
export const notImplemented = of(501)
export const badGateway = of(502)
export const serverUnavailable = of(503)
export const gatewayTimeout = of(504)
export const internal = (message?: unknown, data?: unknown, statusCode = 500) => new Boom(message, { statusCode, data })
export const isBoom = (error: unknown, status?: number) => error instanceof Boom && (!status || error.output.statusCode === status)
