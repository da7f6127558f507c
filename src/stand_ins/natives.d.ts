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
