// What our stand-ins import of the packages that are answered in Rust.
declare module "hono/http-exception" {
  export class HTTPException extends Error {
    constructor(status: number, options?: object)
  }
}

declare module "next/navigation" {
  export function notFound(): never
  export function redirect(url: string): never
}

declare module "next/server" {
  export const NextResponse: typeof Response & { next(): Response }
}

// The functions of reflect-metadata, which the evaluator has built in.
declare namespace Reflect {
  function defineMetadata(key: unknown, value: unknown, target: unknown, member?: unknown): void
  function getMetadata(key: unknown, target: unknown, member?: unknown): any
  function getOwnMetadata(key: unknown, target: unknown, member?: unknown): any
}

declare module "node:fs" {
  export function readdirSync(folder: string, options: object): any[]
}

declare module "node:path" {
  export function join(...parts: string[]): string
}

declare module "oas-extract/nest" {
  /** An app of these two modules, whose routes go on the Express app in the adapter's `routes`. */
  export function application(root: unknown, own: unknown, adapter: unknown): any
  /** What the served app provides under a token, in any module. */
  export function provided(token: unknown): any
  /** Sends a body with `response.send`. */
  export function send(adapter: unknown, response: unknown, body: unknown): void
  export const currentRequest: unknown
  export const HttpStatus: Record<string, number>
  export class StreamableFile {}
}

declare module "oas-extract/rxjs" {
  /** An observable of what a function gives. */
  export function lazily(work: () => unknown): any
  /** An observable of what one function makes of a source's value, or the other of its error. */
  export function derived(source: unknown, onValue: (value: any) => unknown, onError?: (error: any) => unknown): any
  /** What a promise or an observable ends with. Any other value stays. */
  export function emitted(source: unknown): any
}

declare module "express"
declare module "glob" {
  export function globSync(pattern: string): string[]
}
declare module "mongoose"
declare module "multer"
declare function require(file: string): object
declare const process: { env: Record<string, string | undefined> }
