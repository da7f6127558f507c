// What a controller may return in place of a body.
import { type Options, proxy, type Response, some } from "oas-extract"

/** A proxy can be told from any data, which an instance cannot. */
const result = (send: (res: Response) => void) => proxy(() => send)

const bare = (status: number) => result((res) => res.sendStatus(status))
const text = (status: number, body: string) => result((res) => res.status(status).type("text/plain").send(body))

export class BaseHttpController {
  httpContext: Options

  json(content: unknown, status = 200) {
    return result((res) => res.status(status).json(content))
  }

  ok(content?: unknown) {
    if (content === undefined) return bare(200)
    return typeof content === "string" ? text(200, content) : this.json(content)
  }

  created() {
    return text(201, some<string>())
  }

  badRequest(message?: string) {
    return message === undefined ? bare(400) : text(400, message)
  }

  internalServerError() {
    return text(500, some<string>())
  }

  notFound() {
    return bare(404)
  }

  conflict() {
    return bare(409)
  }

  redirect(url: string) {
    return result((res) => res.redirect(301, url))
  }

  statusCode(status: number) {
    return bare(status)
  }
}
