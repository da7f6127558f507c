// A schema is one of `z`, and an action is a function from one schema to the next.
import { type Callback, maybe, type Options, passes, type Schema, some, z } from "oas-extract"
import { anything, tail } from "oas-extract/validators"

type Check = (schema: Schema) => Schema
type Issue = { kind: string; type: string; message: string; expected: string | null; received: string; input?: any; path?: any[]; [other: string]: any }

export class ValiError extends Error {
  readonly name: string = "ValiError"

  get issues() {
    return some<Issue[]>()
  }

  toJSON() {
    return { name: this.name, issues: this.issues }
  }
}

export const isValiError = (error: unknown) => error instanceof ValiError

export function parse(schema: Schema, given: unknown) {
  if (!passes(schema, given)) throw new ValiError()
  return schema._output
}

export function safeParse(schema: Schema, given: unknown) {
  const success = passes(schema, given)
  return { success, typed: some<boolean>(), output: schema._output, issues: success ? undefined : some<Issue[]>() }
}

export const parseAsync = async (schema: Schema, given: unknown) => parse(schema, given)
export const safeParseAsync = async (schema: Schema, given: unknown) => safeParse(schema, given)
export const parser = (schema: Schema) => (given: unknown) => parse(schema, given)
export const safeParser = (schema: Schema) => (given: unknown) => safeParse(schema, given)
export const flatten = () => some<{ root?: string[]; nested?: Record<string, string[]>; other?: string[] }>()
export const summarize = () => some<string>()

const valueOf = (given: unknown) => (typeof given === "function" ? given() : given)
const filled = (schema: Schema, given: unknown) => (valueOf(given) === undefined ? schema.optional() : schema.default(valueOf(given)))
const mask = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, true]))
const nullSchema = () => z.null()
const undefinedSchema = () => z.undefined()
const enumSchema = (members: Options) => z.enum(members)

export { enumSchema as enum, enumSchema as enum_, nullSchema as null, nullSchema as null_, undefinedSchema as undefined, undefinedSchema as undefined_ }
export const string = () => z.string()
export const number = () => z.number()
export const boolean = () => z.boolean()
export const date = () => z.date()
export const file = () => z.file()
export const blob = file
export const never = () => z.never()
export const any = anything
export const unknown = anything
export const custom = anything
export const literal = (value: unknown) => z.enum([value])
export const picklist = (values: unknown[]) => z.enum(values)
export const array = (item: Schema) => z.array(item)
export const tuple = (items: Schema[]) => z.tuple(items, z.any())
export const looseTuple = tuple
export const strictTuple = (items: Schema[]) => z.tuple(items)
export const tupleWithRest = (items: Schema[], rest: Schema) => z.tuple(items, rest)
export const record = (key: Schema, value: Schema) => z.partialRecord(key, value)
export const object = (entries: Options) => z.object(entries)
export const looseObject = (entries: Options) => z.looseObject(entries)
export const strictObject = (entries: Options) => z.strictObject(entries)
export const objectWithRest = (entries: Options, rest: Schema) => z.object(entries).catchall(rest)
export const union = (cases: Schema[]) => z.union(cases)
export const variant = (_key: string, cases: Schema[]) => z.union(cases)
export const intersect = (parts: Schema[]) => tail(parts).reduce((all, part) => all.and(part), parts[0])
export const lazy = (get: Callback) => z.lazy(() => get(some()))
export const optional = (schema: Schema, given?: unknown) => filled(schema, given)
export const exactOptional = optional
export const nullable = (schema: Schema) => schema.nullable()
export const nullish = (schema: Schema, given?: unknown) => filled(schema.nullable(), given)
export const nonOptional = (schema: Schema) => schema.nonoptional()
export const fallback = (schema: Schema, given: unknown) => schema.catch().transform((value: unknown) => (maybe() ? value : valueOf(given)))
export const pick = (schema: Schema, keys: string[]) => schema.pick(mask(keys))
export const omit = (schema: Schema, keys: string[]) => schema.omit(mask(keys))
export const partial = (schema: Schema, keys?: string[]) => schema.partial(keys && mask(keys))
export const required = (schema: Schema, keys?: unknown) => schema.required(Array.isArray(keys) ? mask(keys) : undefined)
export const keyof = (schema: Schema) => schema.keyof()

export const pipe = (first: Schema, ...rest: Schema[]) =>
  rest.reduce((schema, next) => (typeof next === "function" ? next(schema) : schema.transform(() => next._output)), first)

export { array as arrayAsync, object as objectAsync, optional as optionalAsync, pipe as pipeAsync, union as unionAsync }

const action = (name: string) => (value?: unknown): Check => (schema) => schema[name](value)
const unstated = (): Check => (schema) => schema
const converting = (result: () => unknown) => (): Check => (schema) => schema.transform(result)

export const minLength = action("min")
export const maxLength = action("max")
export const length = action("length")
export const nonEmpty = action("nonempty")
export const minValue = action("min")
export const maxValue = action("max")
export const gtValue = action("gt")
export const ltValue = action("lt")
export const integer = action("int")
export const safeInteger = integer
export const multipleOf = action("multipleOf")
export const regex = action("regex")
export const startsWith = action("startsWith")
export const endsWith = action("endsWith")
export const email = action("email")
export const url = action("url")
export const uuid = action("uuid")
export const ipv4 = action("ipv4")
export const ipv6 = action("ipv6")
export const isoDate = action("date")
export const isoTimestamp = action("datetime")
export const description = action("describe")
export const transform = action("transform")
export const transformAsync = transform
export const trim = action("trim")
export const toLowerCase = action("toLowerCase")
export const toUpperCase = action("toUpperCase")
export const toNumber = converting(() => some<number>())
export const toBoolean = converting(() => some<boolean>())
export const toDate = converting(() => some<Date>())

// These only take values away, or say something of a schema.
export { unstated as brand, unstated as metadata, unstated as readonly, unstated as title, unstated as examples }
export { unstated as check, unstated as checkAsync, unstated as checkItems, unstated as forward, unstated as partialCheck, unstated as rawCheck }
export { unstated as everyItem, unstated as someItem, unstated as includes, unstated as excludes, unstated as notValue, unstated as finite }
export { unstated as isoDateTime, unstated as isoTime, unstated as hexColor, unstated as hexadecimal, unstated as base64, unstated as slug }
export { unstated as cuid2, unstated as ulid, unstated as nanoid, unstated as digits, unstated as decimal, unstated as ip, unstated as emoji }
export { unstated as maxSize, unstated as minSize, unstated as mimeType, unstated as maxBytes, unstated as minEntries, unstated as maxEntries }
