import fp from "fastify-plugin"
import createError, { HttpError, STATUSES } from "http-errors"
import { harmless, type Instance, type Options, type Response, unread } from "oas-extract"

const getHttpError = (status: number) => new HttpError(status, {})
const makers = Object.entries(STATUSES).map(([name, status]): [string, () => HttpError] => [name.replace(name.charAt(0), name.charAt(0).toLowerCase()), () => getHttpError(status)])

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
