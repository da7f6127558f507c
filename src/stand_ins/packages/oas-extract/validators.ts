// What the stand-ins of validators share.
import { type Callback, isEmpty, type Options, type Schema, z } from "oas-extract"

/** A method of `z`'s schemas, and its argument. It adds nothing where that is missing or not known. */
export type Limit = [name: string, value?: unknown]
/** What each method of a builder changes in its rules, given those and its arguments. */
export type Methods = Record<string, Callback | undefined>

export const limited = (schema: Schema, limits: Limit[]): Schema => limits.reduce((it, [name, value]) => it[name](value), schema)

export const has = <T>(list: T[], test: (item: T) => unknown): boolean => !isEmpty(list.filter(test))

export const all = <T>(list: T[], test: (item: T) => unknown): boolean => !has(list, (it) => !test(it))

export const tail = <T>([, ...rest]: T[]): T[] => rest

/** An argument as options, where it may also be a flag or a message. */
export const optionsIn = (given: unknown): Options => (typeof given === "object" && given ? given : {})

export const either = (schemas: Schema[]): Schema => (schemas.length === 1 ? schemas[0] : z.union(schemas))

export const anything = (): Schema => z.any().nonoptional()

export function mapValues(object: Options, map: Callback): Options {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]))
}

/** The same entry for each of these blank-separated names. */
export const each = <T>(names: string, entry: T): Record<string, T> => Object.fromEntries(names.split(" ").map((name) => [name, entry]))

/** A method that changes nothing that a document can state. */
export const unstated = () => ({})
