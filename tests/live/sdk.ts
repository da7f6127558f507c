import type { Client, ClientHeaders } from "@medusajs/js-sdk"
import type { paths } from "./generated/api.ts"

type Get<T, Key> = Key extends keyof T ? T[Key] : never
type Json<T> = Get<Get<NonNullable<T>, "content">, "application/json">
type Methods<Path> = { [M in keyof Path]-?: Path[M] extends { responses: unknown } ? M : never }[keyof Path]
type Body<Op> = Op extends { requestBody: infer B } ? { body: Json<B> } : { body?: Json<Get<Op, "requestBody">> }
type Options<Op> = Omit<Get<Op, "parameters">, "header" | "cookie"> & Body<Op> & { headers?: ClientHeaders }
type Reply<Op> = Json<Get<Get<Op, "responses">, 200 | 201 | 202>>

export const typed = (client: Client) =>
  <P extends keyof paths, M extends Methods<paths[P]>>(method: M, route: P, options: Options<Get<paths[P], M>>) => {
    const { path = {}, ...init } = options as { path?: Record<string, string> }
    const url = route.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(path[name]))
    return client.fetch<Reply<Get<paths[P], M>>>(url, { ...init, method: String(method).toUpperCase() })
  }
