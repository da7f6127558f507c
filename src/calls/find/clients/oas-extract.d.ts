// What the stand-ins for callers' clients can import.
declare module "oas-extract" {
  /** The options of a client or a call, of which each stand-in reads a few. */
  export interface Options {
    method?: string
    body?: unknown
    [name: string]: unknown
  }

  export interface Sent {
    url: unknown
    method: unknown
    /** What stands before a relative `url`. */
    base?: unknown
    /** An object, a text or `URLSearchParams`. */
    query?: unknown
    /** A value that the client encodes. */
    json?: unknown
    /** A body that it sends as it is. */
    body?: unknown
    /** Where they name a content type other than JSON, `json` is not encoded. */
    headers?: unknown
    /** Options that may change the request or the reply, where they are given. */
    hooks?: unknown[]
    client?: string
    isSdks?: boolean
  }

  export type Callback = (...args: unknown[]) => unknown

  /** Notes a request, and gives the JSON of its reply. */
  export function send(request: Sent): unknown
  /** A name for the client that is being made. */
  export function newClient(): string
  /** Notes that a function gets each request or each reply of a client. */
  export function intercepts(client: string, side: "request" | "response", work: unknown): number
  /** An object that notes which defaults of a client are assigned. */
  export function defaultsOf(client: string): unknown
  export function queryText(entries: unknown): string
  /** What a promise gives, or nothing while it is pending. */
  export function settled(promise: unknown): unknown
  /** A text that is not known, but is the same wherever it has this name. With none, it is the page's origin. */
  export function setting(name: string): string
  export const unknown: Record<string, unknown>
  /** Any value but null and undefined. */
  export const present: unknown
}
