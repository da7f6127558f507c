import { apart, isEmpty, isKnown, majorOf, type Options, passes, proxy, type Schema, some, unread, z } from "oas-extract"
import { anything, each, has, type Limit, limited, mapValues, type Methods, optionsIn, unstated } from "oas-extract/validators"

type Rules = Options
type Fault = { name: string; message: string; errors: string[]; path?: string; [other: string]: any }

export class ValidationError extends Error {
  readonly name: string = "ValidationError"
  errors = some<string[]>()
  path = some<string | undefined>()
  type = some<string | undefined>()
  value = some()
  params = some()

  get inner() {
    return some<Fault[]>()
  }

  static isError(error: unknown) {
    return error instanceof ValidationError
  }

  toJSON() {
    return some<Fault>()
  }
}

const UNREAD = { isUnread: true }

function bare(rules: Rules, options: Options): Schema {
  const converted = (it: Schema) => (options.strict ? it : it.converts())
  if (rules.choices) return converted(z.enum(rules.choices))
  switch (rules.type) {
    case "string": {
      const text = rules.rewrites && !options.strict ? z.string().normalize() : z.string()
      return converted(rules.refusesEmpty ? text.min(1) : text)
    }
    case "number":
      return converted(z.number())
    case "boolean":
      return converted(z.boolean())
    case "date":
      return options.strict ? z.date() : z.coerce.date()
    case "array":
      return z.array(rules.item ? schemaOf(rules.item, options) : z.any())
    case "object": {
      const shape = mapValues(rules.keys, (it: Rules) => schemaOf(it, options))
      if (options.strict) return rules.noUnknown ? z.strictObject(shape) : z.looseObject(shape)
      return (options.stripUnknown ?? rules.noUnknown) ? z.object(shape) : z.looseObject(shape)
    }
    default:
      return anything()
  }
}

/** An object that is left out is made of its fields' defaults, and then checked. */
function isNeeded(rules: Rules, options: Options): boolean {
  if (!isKnown(rules) || rules.isUnread) return false
  if (options.strict || rules.isStrict) return !!rules.isDefined
  if (rules.hasDefault) return rules.fallback === undefined && !!rules.isDefined
  const fields = rules.type === "object" ? Object.values<Rules>(rules.keys) : []
  return !isEmpty(fields) ? has(fields, (it) => isNeeded(it, options)) : !!rules.isDefined
}

function schemaOf(rules: Rules, outer: Options, isWhole = false): Schema {
  if (!isKnown(rules) || rules.isUnread) return unread
  const options = rules.isStrict ? { ...outer, strict: true } : outer
  // A format lets an empty text by.
  const formats: Limit[] = rules.refusesEmpty ? rules.formats : []
  let schema = limited(bare(rules, options), rules.choices ? [] : [...rules.limits, ...formats])
  if (rules.isNullable) schema = schema.nullable()
  if (isNeeded(rules, options) || (isWhole && rules.type === "object")) return schema
  return rules.fallback === undefined || options.strict ? schema.optional() : schema.default(rules.fallback)
}

const rulesOf = (given: Options): Rules => given["~rules"] ?? UNREAD
/** A limit replaces an earlier one on its side. */
const limit = (name: string, side: string[], fixed?: number) => (rules: Rules, value: unknown) => ({
  limits: [...rules.limits.filter(([it]: Limit) => !has(side, (other) => other === it)), [name, fixed ?? value]],
})
const [LOWER, UPPER] = [["min", "gt"], ["max", "lt"]]
const format = (name: string) => (rules: Rules) => ({ formats: [...rules.formats, [name]] })
const chosen = (isKept: boolean) => (rules: Rules, names: string[]) => ({
  keys: Object.fromEntries(Object.entries(rules.keys).filter(([key]) => has(names, (it) => it === key) === isKept)),
})

const COMMON: Methods = {
  ...each("label meta typeError test notOneOf clone", unstated),
  required: (rules) => ({ isDefined: true, isNullable: false, refusesEmpty: rules.type === "string" }),
  notRequired: () => ({ isDefined: false, isNullable: true, refusesEmpty: false }),
  defined: () => ({ isDefined: true }),
  optional: () => ({ isDefined: false }),
  nullable: () => ({ isNullable: true }),
  nonNullable: () => ({ isNullable: false }),
  default: (_, value) => ({ hasDefault: true, fallback: typeof value === "function" ? value() : value }),
  strict: (_, isStrict = true) => ({ isStrict }),
  ...each("oneOf equals", (rules: Rules, values: unknown[]) => ({ choices: [...(rules.choices ?? []), ...values] })),
}
const LENGTHS: Methods = { min: limit("min", LOWER), max: limit("max", UPPER), length: limit("length", ["length"]) }
const OWN: Record<string, Methods> = {
  mixed: {},
  boolean: {},
  date: each("min max", unstated),
  string: {
    ...LENGTHS,
    ...each("trim lowercase uppercase", () => ({ rewrites: true })),
    ...each("url datetime", unstated),
    email: format("email"),
    uuid: format("uuid"),
    matches: (rules, pattern, options) => (optionsIn(options).excludeEmptyString ? {} : limit("regex", [])(rules, pattern)),
  },
  number: {
    min: limit("min", LOWER),
    max: limit("max", UPPER),
    moreThan: limit("gt", LOWER),
    lessThan: limit("lt", UPPER),
    positive: limit("gt", LOWER, 0),
    negative: limit("lt", UPPER, 0),
    integer: limit("int", []),
  },
  array: { ...LENGTHS, of: (_, item) => ({ item: rulesOf(item) }) },
  object: {
    shape: (rules, added) => ({ keys: { ...rules.keys, ...mapValues(added, rulesOf) } }),
    pick: chosen(true),
    omit: chosen(false),
    partial: (rules) => ({ keys: mapValues(rules.keys, (it: Rules) => ({ ...it, isDefined: false })) }),
    noUnknown: (_, noUnknown) => ({ noUnknown: noUnknown !== false }),
  },
}

function schema(rules: Rules): any {
  const wholeOf = (options: Options) => apart(() => schemaOf(rules, options, true))
  const isValid = (given: unknown, options: Options = {}) => passes(wholeOf(options), given)
  const validate = (given: unknown, options: Options = {}) => {
    const whole = wholeOf(options)
    if (!passes(whole, given)) throw new ValidationError()
    return whole._output
  }
  return proxy((name) => {
    if (name === "~rules") return rules
    if (name === "fields") return mapValues(rules.keys, schema)
    if (name === "validateSync") return validate
    if (name === "isValidSync") return isValid
    if (name === "validate") return async (given: unknown, options?: Options) => validate(given, options)
    if (name === "isValid") return async (given: unknown, options?: Options) => isValid(given, options)
    const method = OWN[rules.type][name] ?? COMMON[name]
    return method ? (...args: unknown[]) => apart(() => schema({ ...rules, ...method(rules, ...args) })) : unread
  })
}

// Before version 1, `null` and `required` mean other things.
const start = (type: string, own?: Rules) => (majorOf("yup") < 1 ? unread() : schema({ type, limits: [], formats: [], keys: {}, ...own }))

export const mixed = () => start("mixed")
export const string = () => start("string")
export const number = () => start("number")
export const boolean = () => start("boolean")
export const bool = boolean
export const date = () => start("date")
export const array = (item?: Options) => start("array", { item: item && rulesOf(item) })
export const object = (keys: Options = {}) => start("object", { keys: mapValues(keys, rulesOf) })
