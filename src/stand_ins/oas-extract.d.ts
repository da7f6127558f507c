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
  /** The base of a class of errors that only code in sight throws, so that no other error is taken for one of them. */
  export class ExplicitError extends Error {}
  /** Whether a path matches a pattern of path-to-regexp, or a regular expression. */
  export function matches(pattern: string | RegExp, path: string): boolean
  /** The rest of the package. A call of it, or of any member, is an escape. */
  export const unread: any
  /** The major version of a package that the project uses. */
  export function majorOf(name: string): number
  /** A header of the running request, for a package that gets it by itself. */
  export function header(name: string): string | undefined
  /** Whether a text is the `Cookie` header as it was sent. If so, only the cookies that are read by name count as a login. */
  export function isCookieHeader(text: unknown): boolean
  /** The cookies of the running request. */
  export function cookies(): Record<string, string | undefined>
  /**
   * A cookie of the running request. Where its name is not known, or several are needed, give their form, as in
   * `id-<tenant>=<token>`. The login is then the `Cookie` header, with that form in its description.
   */
  export function cookie(name: string): string | undefined
  /** Whether a token or a signature passes its check. One that is missing never does. */
  export function isGenuine(proof: unknown): boolean
  /** Whether the first argument of a callback reports an error. A plain test cannot tell that of a bare `Error`. */
  export function isError(given: unknown): boolean
  /** Notes that stored data is changed. */
  export function writes(): void
  /** Notes that bodies of this media type are parsed for the handler. */
  export function parses(mediaType: string): void
  /** Notes that the body is read as a multipart form. */
  export function readsForm(): void
  /** An export of the package that is not read. In a reply, what it gives has its declared type. */
  export function declared(name: string): any
  /**
   * The builders of zod 4, in which a validator's rules are stated. `schema.converts()` marks one that also takes other
   * forms of a value, `schema.pattern(text)` adds a pattern, and `schema._output` is the data that it gives out.
   */
  export const z: any
  /** Whether a value passes a schema of `z`. The value stays as it came, unless the check changes it in place. */
  export function passes(schema: Schema, value: unknown, isInPlace?: boolean): boolean
  /** Notes that the request goes on from this middleware only with a valid part, which the schema's data replaces. */
  export function enforce(part: string, schema: Schema): void
  /** An object whose members are made when they are read. With `call`, it is a function too. */
  export function proxy(member: (name: string) => unknown, call?: Callback): any
  export function isProxy(value: unknown): boolean
  /** Whether the source spells a value out. A walk over one that it does not would never end. */
  export function isKnown(value: unknown): boolean
  /** Does work that needs no request and changes nothing. It is then followed in full, where a handler's would be summarised. */
  export function apart<T>(work: () => T): T
  /** Whether a list has no item. Its `length` allows for items that code out of sight adds. */
  export function isEmpty(list: readonly unknown[]): boolean
  /** Keeps these items for the rest of the running request. */
  export function keep(items: unknown[]): void
  /** The items that were kept on every way to here. */
  export function kept(): any[]
  export type Schema = any

  /** The objects that a framework hands to a middleware, and a package's options. */
  export type Request = any
  export type Response = any
  export type Context = any
  export type Instance = any
  export type Options = any
  export type Next = (error?: unknown) => any
  export type Callback = (...args: any[]) => any
}
