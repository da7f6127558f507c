// What only our own stand-ins import. Unlike the rest, it may change in any release.
declare module "oas-extract" {
  /** Fastify's reply, which answers through `res`. */
  export function fastifyReply(req: Request, res: Response): Response
  /** What a file holds, where `require` has given this value for it. Any other value stays as it is. */
  export function contentOf(value: unknown): any
  /** Any value of a member that the project adds to an interface of the package, by `declare module`. Only the start can ask. */
  export function addedType(interfaceName: string, member: string): any
  /** What the start has put on a function, or what a module exports. The key `Symbol.for("a")` is named `Symbol(a)`. */
  export function markOf(holder: unknown, name: string): any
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
}
