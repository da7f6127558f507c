export function createError(code: string, _message: string, statusCode = 500) {
  return class FastifyError extends Error {
    readonly name: string = "FastifyError"
    readonly code = code
    readonly statusCode = statusCode
  }
}

export default createError
