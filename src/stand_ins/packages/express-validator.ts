// A chain only notes its rules. They hold from where code asks for the result.
import { apart, isEmpty, keep, kept, maybe, type Next, type Options, passes, proxy, type Request, some, surely, unread } from "oas-extract"
import { type Field, isMatched, partOf } from "oas-extract/field-rules"
import { each, has, type Methods, optionsIn, unstated } from "oas-extract/validators"

const PLACES = ["body", "cookies", "headers", "params", "query"]

type Fault = { type: string; msg: any; path: string; location: string; value?: any }
/** That of `oneOf` or `checkExact`, which is of no one field. */
type WholeFault = { type: string; msg: any; [other: string]: unknown }

export function validationResult(req: Request) {
  const all = kept()
  const holds = (place: string) => {
    const schema = apart(() => has(all, (it) => it.places.includes(place)) && partOf(all, place))
    return !schema || passes(schema, req[place], true)
  }
  const fault = apart(() => has(all, (it) => it.isWhole)) ? some<WholeFault>() : some<Fault>()
  // `oneOf` and the rules on headers may refuse too.
  return result(holds("params") && holds("body") && holds("query") && maybe(), fault)
}

validationResult.withDefaults = ({ formatter }: Options = {}) => (req: Request) => (formatter ? validationResult(req).formatWith(formatter) : validationResult(req))

function result(isValid: boolean, fault: unknown, shown = fault): Options {
  const errors = () => some<unknown[]>().map(() => fault)
  const array = () => some<unknown[]>().map(() => shown)
  const mapped = () => Object.fromEntries(array().map((it) => [some<string>(), it]))
  return {
    errors: errors(),
    isEmpty: () => isValid,
    array,
    mapped,
    formatWith: (format: (fault: unknown) => unknown) => result(isValid, fault, format(fault)),
    throw() {
      if (!isValid) throw Object.assign(new Error(), { array, mapped, errors: errors() })
    },
  }
}

export function matchedData(_req: Request, { locations = PLACES, ...others }: Options = {}) {
  const all = kept()
  if (apart(() => isEmpty(all) || !isEmpty(Object.keys(others)) || has(all, (it) => it.isWhole || !isMatched(it)))) return some()
  return locations.reduce((data: Options, place: string) => ({ ...data, ...apart(() => partOf(all, place, true))._output }), {})
}

/** A rule that follows `if` or a change of the value says nothing of what was sent. */
const rule = (change: (field: Field, ...args: any[]) => Options) => (field: Field, ...args: unknown[]) =>
  field.isNegated || field.isSealed ? { isNegated: false } : change(field, ...args)
const bounds = ({ min, max, gt, lt }: Options = {}) => [["min", min], ["max", max], ["gt", gt], ["lt", lt]]
/** A rule on the text of a string, or on the items of a list, does not change what the value is. */
const isSettled = (field: Field) => field.type === "string" || field.type === "array"
const typed = (type: string) => rule((field, options) => (isSettled(field) && type !== "array" ? {} : { type, isNeeded: true, limits: bounds(optionsIn(options)) }))
/** A locale may have a comma or the Arabic mark for the point. */
const digitsOf = ({ no_symbols, locale }: Options) => (surely(!!no_symbols) ? /^[0-9]+$/ : surely(!locale) ? /^[+-]?([0-9]*[.])?[0-9]+$/ : /^[+-]?([0-9]*[.,٫])?[0-9]+$/)
const text = (format?: string) => rule((field, options) => ({ type: field.type ?? "text", isNeeded: true, formats: format && !options ? [format] : [] }))
const filled = rule(() => ({ isNeeded: true, isFilled: true }))
const converted = (gives: () => unknown) => () => ({ gives, isSealed: true })
/** What is no number becomes `NaN`, which JSON writes as `null`. A value of these types always is one. */
const toNumber = (...types: string[]) => (field: Field) => converted(types.includes(field.type ?? "") ? () => some<number>() : () => some<number | null>())()
const rewritten = () => ({ gives: () => some<string>(), isRewritten: true })
const unknownRule = () => ({ isNegated: false })

const METHODS: Methods = {
  ...each("withMessage bail hide", unstated),
  ...each("custom contains equals isAfter isBefore isLowercase isUppercase isAscii isBase64 isWhitelisted", unknownRule),
  not: () => ({ isNegated: true }),
  if: () => ({ isSealed: true }),
  optional(_, options = true) {
    const { checkFalsy, nullable, values = checkFalsy ? "falsy" : nullable ? "null" : "undefined" } = optionsIn(options)
    return { skips: options === false ? undefined : values }
  },
  exists: rule(() => ({ isNeeded: true })),
  notEmpty: filled,
  isEmpty: (field) => (field.isNegated ? { ...filled({ ...field, isNegated: false }), isNegated: false } : {}),
  // After `trim()` and its like, anything is text.
  isString: rule((field) => (field.isRewritten ? { type: field.type ?? "text" } : { type: field.type === "choice" ? "choice" : "string", isNeeded: true })),
  isInt: typed("integer"),
  ...each("isFloat isDecimal", typed("number")),
  isNumeric: rule((field, options) => (isSettled(field) ? {} : { type: "digits", isNeeded: true, digits: digitsOf(optionsIn(options)) })),
  isBoolean: typed("boolean"),
  isObject: rule((_, options) => (options?.strict === false ? { isNeeded: true } : { type: "object", isNeeded: true })),
  isArray: typed("array"),
  isIn: rule((field, choices) => (Array.isArray(choices) && field.type !== "array" ? { type: "choice", choices, isNeeded: !has(choices, (it) => it === "") } : {})),
  isLength: rule((field, options) => {
    const { min, max } = optionsIn(options)
    return { lengths: { min, max }, isNeeded: field.isNeeded || (min !== undefined && min > 0) }
  }),
  matches: rule((field, pattern, flags) => (pattern instanceof RegExp && !flags && !field.isRewritten ? { pattern } : {})),
  isEmail: text("email"),
  isUUID: text("uuid"),
  ...each("isURL isMongoId isISO8601 isDate isAlpha isAlphanumeric isMobilePhone isStrongPassword isJWT isJSON isHexColor isIP isSlug isPostalCode", text()),
  ...each("trim ltrim rtrim", rewritten),
  ...each("escape unescape normalizeEmail blacklist whitelist stripLow", converted(() => some<string>())),
  ...each("toLowerCase toUpperCase", (field: Field) => ({ isRewritten: true, gives: field.gives ?? (field.type === "string" ? () => some<string>() : some) })),
  // `toInt` finds no number in ".5".
  toInt: toNumber("integer"),
  toFloat: toNumber("integer", "number", "digits"),
  toBoolean: converted(() => some<boolean>()),
  toDate: converted(() => some<Date | null>()),
  toArray: converted(() => some<any[]>()),
  ...each("default replace customSanitizer", () => ({ gives: some, isSealed: true })),
}

/** Another method may be a sanitizer, so what follows it is left open. */
const applied = (field: Field, name: string, args: unknown[]): Field => ({
  ...field,
  ...(METHODS[name] ? METHODS[name](field, ...args) : { gives: some, isSealed: true, isNegated: false }),
})

function runner(added: Field[]) {
  const note = () => keep(added)
  const middleware = (_req: Request, _res: unknown, next: Next) => {
    note()
    next()
  }
  const run = async (_req: Request, options?: Options) => {
    if (!options?.dryRun) note()
    // Code often drops this result, and asks for that of all chains later.
    return result(maybe(), added[0]?.isWhole ? some<WholeFault>() : some<Fault>())
  }
  return { middleware, run }
}

function chain(paths: string[], field: Field): any {
  const { middleware, run } = runner(paths.map((path) => ({ ...field, path })))
  return proxy((name) => (name === "run" ? run : (...args: unknown[]) => apart(() => chain(paths, applied(field, name, args)))), middleware)
}

const blank = (places: string[]): Field => ({ places, limits: [], formats: [] })

export const buildCheckFunction = (places: string[]) => (paths: string | string[] = "") => chain([paths].flat(), blank(places))
export const check = buildCheckFunction(PLACES)
export const body = buildCheckFunction(["body"])
export const cookie = buildCheckFunction(["cookies"])
export const header = buildCheckFunction(["headers"])
export const param = buildCheckFunction(["params"])
export const query = buildCheckFunction(["query"])

/** Its chains are not stated. */
export function oneOf() {
  const { middleware, run } = runner([{ ...blank([]), path: "", isWhole: true }])
  return proxy((name) => (name === "run" ? run : unread), middleware)
}

export const checkExact = oneOf

export function checkSchema(schema: Options, places = PLACES) {
  const fieldOf = ([path, { in: own = places, errorMessage: _, ...rules }]: [string, Options]) =>
    Object.entries<Options>(rules).reduce((field, [name, given]) => {
      if (!given) return field
      const { if: condition, negated, options = [] } = optionsIn(given)
      const before = condition ? applied(field, "if", []) : field
      const args = [options].flat()
      return applied(negated ? applied(before, "not", []) : before, name, args)
    }, { ...blank([own].flat()), path })
  const { middleware, run } = runner(apart(() => Object.entries<Options>(schema).map(fieldOf)))
  return proxy((name) => (name === "run" ? async (req: Request) => [await run(req)] : unread), middleware)
}
