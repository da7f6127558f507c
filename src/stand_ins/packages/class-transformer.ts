import type { Callback, Class, Options } from "oas-extract"
import { CONVERSIONS, toClass, toPlain } from "oas-extract/class-plans"
import { noting } from "oas-extract/notes"

export const Type = (give?: Callback, options: Options = {}) => noting(CONVERSIONS, { kind: "type", give, options })
export const Transform = (change: Callback, options: Options = {}) => noting(CONVERSIONS, { kind: "transform", change, options })
export const Expose = (options: Options = {}) => noting(CONVERSIONS, { kind: "expose", options })
export const Exclude = (options: Options = {}) => noting(CONVERSIONS, { kind: "exclude", options })

export const plainToInstance = toClass
export const plainToClass = toClass
export const instanceToPlain = toPlain
export const classToPlain = toPlain
export const serialize = (value: unknown, options?: Options) => JSON.stringify(toPlain(value, options))
export const deserialize = (type: Class, text: string, options?: Options) => toClass(type, JSON.parse(text), options)
