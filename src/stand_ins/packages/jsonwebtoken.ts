import { type Callback, isGenuine, maybe, some, something } from "oas-extract"

export class JsonWebTokenError extends Error {
  readonly name: string = "JsonWebTokenError"
}
export class TokenExpiredError extends JsonWebTokenError {
  readonly name: string = "TokenExpiredError"
}
export class NotBeforeError extends JsonWebTokenError {
  readonly name: string = "NotBeforeError"
}

class SigningError extends Error {}

const callbackOf = (third: unknown, fourth?: Callback) => fourth ?? (typeof third === "function" ? third : undefined)

export function verify(token: unknown, _key: unknown, options?: unknown, callback?: Callback) {
  const done = callbackOf(options, callback)
  if (isGenuine(token)) return done ? done(null, something()) : something()
  const error = maybe() ? new JsonWebTokenError() : new TokenExpiredError()
  if (!done) throw error
  done(error)
}

export function sign(_payload: unknown, _key: unknown, options?: unknown, callback?: Callback) {
  const done = callbackOf(options, callback)
  if (!done) return some<string>()
  return maybe() ? done(new SigningError()) : done(null, some<string>())
}

export const decode = (token: unknown) => (token ? some() : null)
