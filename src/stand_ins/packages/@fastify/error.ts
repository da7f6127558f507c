export function createError(code: string, _message: string, statusCode = 500) {
  return class FastifyError extends Error {
    readonly name: string = "FastifyError"
    code = code
    statusCode = statusCode
  }
}

export default createError
