// Its builders give JSON Schemas.
import { type Options, proxy, unread } from "oas-extract"
import { has, mapValues } from "oas-extract/validators"

const OPTIONAL = "~optional"

const plain = (type: string) => (options?: Options) => ({ ...options, type })
const marked = (schema: Options, isOptional = true) => ({ ...schema, [OPTIONAL]: isOptional })

function object(properties: Options, options?: Options) {
  return { ...options, type: "object", properties, required: Object.keys(properties).filter((key) => !properties[key][OPTIONAL]) }
}

/** Only the keys of a plain object are read. */
function changed(schema: Options, change: (properties: Options) => Options, options?: Options) {
  const { properties, required: _, ...own } = schema
  return properties ? object(change(properties), { ...own, ...options }) : unread
}

const chosen = (isKept: boolean) => (schema: Options, keys: string[], options?: Options) =>
  Array.isArray(keys) ? changed(schema, (all) => Object.fromEntries(Object.entries(all).filter(([key]) => has(keys, (it) => it === key) === isKept)), options) : unread

const BUILDERS: Options = {
  String: plain("string"),
  Number: plain("number"),
  Integer: plain("integer"),
  Boolean: plain("boolean"),
  Null: plain("null"),
  Any: (options?: Options) => ({ ...options }),
  Unknown: (options?: Options) => ({ ...options }),
  Unsafe: (options?: Options) => ({ ...options }),
  Literal: (value: unknown, options?: Options) => ({ ...options, const: value }),
  Enum: (members: Options, options?: Options) => ({ ...options, enum: Array.isArray(members) ? members : Object.values(members) }),
  Array: (items: Options, options?: Options) => ({ ...options, type: "array", items }),
  Union: (anyOf: Options[], options?: Options) => ({ ...options, anyOf }),
  Intersect: (allOf: Options[], options?: Options) => ({ ...options, allOf }),
  Ref: (target: Options, options?: Options) => ({ ...options, $ref: typeof target === "string" ? target : target.$id }),
  Record: (key: Options, values: Options, options?: Options) => (key.type === "string" && !key.pattern && !key.const ? { ...options, type: "object", additionalProperties: values } : unread),
  Composite: (parts: Options[], options?: Options) => object(Object.fromEntries(parts.flatMap((it) => Object.entries(it.properties))), options),
  Object: object,
  Optional: marked,
  Readonly: (schema: Options) => schema,
  Partial: (schema: Options, options?: Options) => changed(schema, (all) => mapValues(all, (it: Options) => marked(it)), options),
  Required: (schema: Options, options?: Options) => changed(schema, (all) => mapValues(all, (it: Options) => marked(it, false)), options),
  Pick: chosen(true),
  Omit: chosen(false),
}

export const Type = proxy((name) => BUILDERS[name] ?? unread)

export default Type
