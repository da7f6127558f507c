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

declare module "node:fs" {
  export function readdirSync(folder: string, options: object): any[]
}

declare module "node:path" {
  export function join(...parts: string[]): string
}
