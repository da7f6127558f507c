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
  /** What the start has put on a function, or what a module exports. The key `Symbol.for("a")` is named `Symbol(a)`. */
  export function markOf(holder: unknown, name: string): any
  /** Any value of a member that the project adds to an interface of the package, by `declare module`. Only the start can ask. */
  export function addedType(interfaceName: string, member: string): any
  /** What a file holds, where `require` has given this value for it. Any other value stays as it is. */
  export function contentOf(value: unknown): any
  /** Fastify's reply, which answers through `res`. */
  export function fastifyReply(req: Request, res: Response): Response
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

  /** What a value is that stands for a type: "class", the name of a built-in such as "String", "none", "unread" or "other". */
  export function kindOf(type: unknown): string
  /** Whether two classes, symbols or constants are surely the same. */
  export function isSame(a: unknown, b: unknown): boolean
  /** A class and its ancestors, nearest first. The last may be one that is not read. */
  export function lineageOf(type: Class): Class[]
  /** The members of a class's instances, with those that it inherits. */
  export function membersOf(type: Class): Member[]
  /** A class with the chosen fields of others, and none of their methods or metadata. */
  export function classOfFields(types: Class[], keeps: (name: string) => boolean, isOptional: boolean): Class
  /** As `apart`, and with one result for the same function, class and options. */
  export function once<T>(work: (type: Class, options: Options) => T, type: Class, options?: Options): T
  /** A schema of `z` whose component has the name of this class. */
  export function named(schema: Schema, type: Class): Schema
  /** An instance that has these fields. No constructor runs. */
  export function instanceWith(type: Class, fields: unknown): any
  /** An instance's class, and the data that `converted` made it of, with the options. Once it is changed, the data is its own fields. */
  export function originOf(instance: unknown): { type: Class; data: unknown; options?: Options }
  /** A copy in which each instance has gone through the plan of its class. With `type`, the value is taken for one or a list of those. */
  export function converted(value: unknown, type: unknown, planOf: (type: Class, options: Options) => Plan | undefined, options: Options): any
  /** What a function gives where it does not throw. What it changes is undone. */
  export function outcomeOf(work: () => unknown): unknown
  /** Calls `router[verb](...args)` as if that stood at this method of a controller. */
  export function addRoute(type: Class, method: string, router: unknown, verb: string, args: unknown[]): void
  export type Class = any
  export type Member = {
    name: string
    isField: boolean
    /** What it holds after `new` with no arguments. */
    initial: unknown
    description?: string
    /** What stands for a decorator of it that is not read. */
    unread?: any
  }
  export type Plan = {
    steps: Step[]
    /** Keys that have no step are left out. */
    isSelective: boolean
    /** With this, the result is an instance, and starts with these fields. */
    initial?: object
  }
  export type Step = {
    from: string
    to: string
    isKept: boolean
    /** It is read even if it is no own key. */
    isExposed: boolean
    /** It has a `type`, `before` or `after`. */
    isChanged: boolean
    type?: unknown
    before?: (value: unknown, source: unknown) => unknown
    after?: (value: unknown, source: unknown) => unknown
  }

  /** The objects that a framework hands to a middleware, and a package's options. */
  export type Request = any
  export type Response = any
  export type Context = any
  export type Instance = any
  export type Options = any
  export type Next = (error?: unknown) => any
  export type Callback = (...args: any[]) => any
}
