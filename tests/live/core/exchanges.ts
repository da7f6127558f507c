// Calls core's operations, and keeps every exchange to be judged.
import { type Json, type Operation, route } from "../document.ts"
import * as store from "../store.ts"
import { commonForms, specialForms } from "./fields.ts"
import { round } from "./round.ts"

export interface Exchange {
  call: store.Caller
  method: string
  url: string
  body?: Json
  reply: store.Reply
}

export const exchanges: Exchange[] = []
/** Calls that did not end as their scenario meant. The scenario goes on, so that one run shows them all. */
export const surprises: string[] = []

/** The last reply of each write, where that call named no `fields`. */
const defaultReplies = new Map<Operation, Json>()
const explored = new Set<string>()
let turn = 0

export async function send(call: store.Caller, method: string, url: string, body?: Json): Promise<store.Reply> {
  const reply = await call(method, url, { body })
  exchanges.push({ call, method, url, body, reply })
  return reply
}

const withFields = (url: string, fields: string): string => `${url}${url.includes("?") ? "&" : "?"}fields=${fields.replaceAll("+", "%2B")}`
const takesFields = ({ node }: Operation): boolean => node.parameters?.some((it: Json) => it.name === "fields")

/** A write cannot be repeated at will, so every second call of it takes the next form in turn. */
function varyWrite(url: string, target: Operation): string {
  const forms = commonForms(defaultReplies.get(target) ?? {})
  defaultReplies.delete(target)
  return forms.length ? withFields(url, forms[turn++ % forms.length]) : url
}

/** Repeats a read, once a round, with half of the common forms and all that are special to its entity. */
async function varyRead(call: store.Caller, url: string, target: Operation, reply: Json): Promise<void> {
  const key = `${round.number} ${target.name}`
  if (explored.has(key)) return
  explored.add(key)
  turn += 1
  const half = commonForms(reply).filter((_, index) => (index + turn) % 2 === 0)
  for (const fields of [...half, ...specialForms(url, reply)]) await send(call, "GET", withFields(url, fields))
}

/** A scenario may rely on a write's reply for no more than the `id` of its entity: `fields` may take the rest. */
export function client(call: store.Caller, prefix: string) {
  async function expect(status: number | undefined, method: string, path: string, body?: Json): Promise<Json> {
    const url = prefix + path
    const found = route(method, url)
    const target = found && takesFields(found) && !status && !url.includes("fields=") ? found : undefined
    const sent = target && method !== "GET" ? varyWrite(url, target) : url
    const reply = await send(call, method, sent, body)
    if (status ? reply.status !== status : reply.status >= 300) {
      surprises.push(`${method} ${sent}: ${reply.status} ${JSON.stringify(reply.body).slice(0, 300)}`)
    } else if (target && method === "GET") {
      await varyRead(call, url, target, reply.body)
    } else if (target && sent === url) {
      defaultReplies.set(target, reply.body)
    }
    return reply.body
  }
  return {
    get: (path: string) => expect(undefined, "GET", path),
    post: (path: string, body: Json = {}) => expect(undefined, "POST", path, body),
    delete: (path: string, body?: Json) => expect(undefined, "DELETE", path, body),
    /** A call that must end in this status, and is sent as it stands. */
    expect,
  }
}

export type Client = ReturnType<typeof client>

export const admin = client(store.admin, "/admin/")
export const guest = client(store.guest, "/store/")
export const stranger = client(store.stranger, "/")

/** Creates, lists, reads and updates a record, and gives its id. */
export async function create(path: string, body: Json, update: Json = body): Promise<string> {
  const [{ id }] = Object.values<Json>(await admin.post(path, body))
  await admin.get(path)
  await admin.get(`${path}/${id}`)
  await admin.post(`${path}/${id}`, update)
  // This one names `fields`.
  await admin.post(`${path}/${id}`, update)
  return id
}

export async function remove(...paths: string[]): Promise<void> {
  for (const path of paths) await admin.delete(path)
}
