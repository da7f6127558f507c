// What a stand-in can import. Everything else in it is ordinary TypeScript.
declare module "oas-extract" {
  /** Any value of this type. */
  export function some<T = any>(): T
  /** Any value but `null` and `undefined`. */
  export function something(): any
  /** A choice that only the running server makes. Both ways are followed. */
  export function maybe(): boolean
  /** Whether a condition is known to hold. One that cannot be decided does not. */
  export function surely(condition: boolean): boolean
  /** A function or an object that changes and refuses nothing, as are its members and results. */
  export const harmless: any
  /** Whether a path matches a pattern of path-to-regexp, or a regular expression. */
  export function matches(pattern: string | RegExp, path: string): boolean
  /** The rest of the package. A call of it, or of any member, is an escape. */
  export const unread: any
  /** The major version of a package that the project uses. */
  export function majorOf(name: string): number
  /** A header of the running request, for a package that gets it by itself. */
  export function header(name: string): string | undefined
  /** A cookie of the running request. */
  export function cookie(name: string): string | undefined
  /** Whether a token or a signature passes its check. One that is missing never does. */
  export function isGenuine(proof: unknown): boolean
  /** Notes that stored data is changed. */
  export function writes(): void
  /** Notes that bodies of this media type are parsed for the handler. */
  export function parses(mediaType: string): void
  /** An export of the package that is not read. In a reply, what it gives has its declared type. */
  export function declared(name: string): any

  /** The objects that a framework hands to a middleware, and a package's options. */
  export type Request = any
  export type Response = any
  export type Context = any
  export type Options = any
  export type Next = (error?: unknown) => any
  export type Callback = (...args: any[]) => any
}
