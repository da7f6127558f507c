// What a JSON Schema takes and gives, under Ajv's options.
import { isKnown, type Options, type Schema, z } from "oas-extract"
import { anything, either, has, type Limit, limited, mapValues, tail } from "oas-extract/validators"

/** The schema that a `$ref` is within, Ajv's options, the schemas that it knows by name, and what stands for one that is not read. `writes` is for a serializer, which checks nothing. */
export type Setting = { root: Options; options: Options; named: Options; unread: unknown; followed?: string[]; writes?: boolean }

const FORMATS: Options = { email: "email", uri: "url", uuid: "uuid", "date-time": "datetime", date: "date", ipv4: "ipv4", ipv6: "ipv6" }

function referred(reference: string, setting: Setting): Schema {
  const { followed = [] } = setting
  // A ring is followed once, since each round would be spelled out anew.
  if (has(followed, (it) => it === reference)) return anything()
  const [name, pointer = ""] = reference.split("#")
  const root = name === "" ? setting.root : setting.named[name]
  const target = tail(pointer.split("/")).reduce((it, key) => it?.[key], root)
  const isPointer = pointer === "" || pointer.startsWith("/")
  return z.lazy(() => (isPointer && target ? schemaOf(target, { ...setting, root, followed: [...followed, reference] }) : setting.unread))
}

function object(given: Options, setting: Setting): Schema {
  const { properties = {}, required = [], additionalProperties: others } = given
  const { useDefaults, removeAdditional } = setting.options
  const field = (it: Options, key: string) => {
    const schema = schemaOf(it, setting)
    if (useDefaults && it.default !== undefined) return (useDefaults === "empty" ? z.union([schema, z.enum([null, ""])]) : schema).default(it.default)
    return has(required, (name: string) => name === key) ? schema : schema.optional()
  }
  const unlisted = required.filter((key: string) => !setting.writes && properties[key] === undefined).map((key: string) => [key, anything()])
  const shape = { ...mapValues(properties, field), ...Object.fromEntries(unlisted) }
  if (setting.writes && (!others || given.patternProperties)) return z.object(shape)
  if (given.patternProperties) return z.looseObject(shape)
  if (others === false) return removeAdditional ? z.object(shape) : z.strictObject(shape)
  const isChecked = typeof others === "object" && (!removeAdditional || removeAdditional === true)
  return isChecked ? z.object(shape).catchall(schemaOf(others, setting)) : z.looseObject(shape)
}

function ofType(type: string, given: Options, setting: Setting): Schema {
  const { coerceTypes, validateFormats } = setting.options
  const converted = (it: Schema) => (coerceTypes ? it.converts() : it)
  const bounds: Limit[] = [["min", given.minimum], ["max", given.maximum], ["gt", given.exclusiveMinimum], ["lt", given.exclusiveMaximum], ["multipleOf", given.multipleOf]]
  switch (type) {
    case "string": {
      if (setting.writes && given.format === "date-time") return z.date()
      const format: Limit[] = setting.options.knowsFormats && validateFormats !== false && given.format && FORMATS[given.format] ? [[FORMATS[given.format]]] : []
      return converted(limited(z.string(), [["min", given.minLength], ["max", given.maxLength], ["pattern", given.pattern], ...format]))
    }
    case "integer":
      return converted(limited(z.int(), bounds))
    case "number":
      return converted(limited(z.number(), bounds))
    case "boolean":
      return converted(z.boolean())
    case "null":
      return converted(z.null())
    case "array": {
      const isUniform = given.items && !Array.isArray(given.items) && !given.prefixItems
      const list = limited(z.array(isUniform ? schemaOf(given.items, setting) : z.any()), [["min", given.minItems], ["max", given.maxItems]])
      return coerceTypes === "array" ? list.converts() : list
    }
    case "object":
      return object(given, setting)
    default:
      return setting.unread
  }
}

/** Each keyword only takes values away, so one that is not read leaves a schema true. */
export function schemaOf(given: Options, setting: Setting): Schema {
  if (!isKnown(given)) return setting.unread
  if (typeof given === "boolean") return given ? anything() : z.never()
  // Ajv fills in no defaults within the cases of a union.
  const within = (it: Options) => schemaOf(it, { ...setting, options: { ...setting.options, useDefaults: false } })
  const choices = given.const === undefined ? (setting.writes ? undefined : given.enum) : [given.const]
  const cases = given.anyOf ?? given.oneOf
  let schema: Schema
  if (choices) schema = setting.options.coerceTypes ? z.enum(choices).converts() : z.enum(choices)
  else if (given.$ref) schema = referred(given.$ref, setting)
  else if (given.allOf && !given.properties) schema = tail<Options>(given.allOf).reduce((all: Schema, it: Options) => all.and(schemaOf(it, setting)), schemaOf(given.allOf[0], setting))
  else if (given.type) schema = either([given.type].flat().map((type) => ofType(type, given, setting)))
  else if (cases) schema = either(cases.map(within))
  else if (setting.writes && (given.properties || given.items)) schema = ofType(given.items ? "array" : "object", given, setting)
  // With no `type`, the keywords of an object let any other value by.
  else schema = given.properties ? z.union([object(given, setting), anything()]) : anything()
  if (given.nullable && !choices) schema = schema.nullable()
  return given.description ? schema.describe(given.description) : schema
}
