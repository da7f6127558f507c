// Fastify's request and reply, made of the `req` and `res` that every middleware gets.
import { fastifyReply, harmless, readsForm, type Request, type Response, some } from "oas-extract"

type Upload = { type: "file"; fieldname: string; filename: string; encoding: string; mimetype: string; file: any; fields: any; toBuffer(): Promise<any> }
type Field = { type: "field"; fieldname: string; value: any; fields: any }

const upload = (): Upload => ({ type: "file", fieldname: some<string>(), filename: some<string>(), encoding: some<string>(), mimetype: some<string>(), file: some(), fields: some(), toBuffer: async () => some() })

function fromForm<T>(content: T): T {
  readsForm()
  return content
}

/** What `@fastify/multipart` adds to a request. */
export const MULTIPART = {
  isMultipart: () => some<boolean>(),
  file: async () => fromForm(some<boolean>() ? upload() : undefined),
  files: () => fromForm(some<unknown[]>().map(upload)),
  parts: () => fromForm(some<unknown[]>().map(() => (some<boolean>() ? upload() : some<Field>()))),
  saveRequestFiles: async () => fromForm(some()),
  formData: async () => fromForm(some()),
  cleanRequestFiles: async () => {},
}

/** What `@fastify/cookie` adds to the instance, the request and the reply. */
export const COOKIES = {
  signCookie: () => some<string>(),
  unsignCookie: (value: string) => ({ valid: value ? some<boolean>() : false, renew: some<boolean>(), value: some<boolean>() ? value : null }),
}

/** `req` itself, with the members that Fastify and its usual plugins add. It is for a backend that has no instance of Fastify. */
export function requestOf(req: Request, _res?: Response): Request {
  req.raw = req
  req.id = some<string>()
  req.log = harmless
  req.server = some()
  req.routeOptions = some<{ method: string; url: string; config: any }>()
  req.isMultipart = MULTIPART.isMultipart
  req.file = MULTIPART.file
  req.files = MULTIPART.files
  req.parts = MULTIPART.parts
  req.saveRequestFiles = MULTIPART.saveRequestFiles
  req.unsignCookie = COOKIES.unsignCookie
  return req
}

/** All replies of one `res` share their state. */
export const replyOf = (req: Request, res: Response): Response => fastifyReply(req, res)
