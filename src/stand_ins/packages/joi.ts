import { apart, type Callback, isEmpty, isKnown, isProxy, type Options, passes, proxy, some, unread } from "oas-extract"
import { blank, joined, type Rules, wholeOf } from "oas-extract/joi-rules"
import { each, has, mapValues, type Methods, optionsIn, tail, unstated } from "oas-extract/validators"

type Detail = { message: string; path: (string | number)[]; type: string; context?: any }

export class ValidationError extends Error {
  readonly name: string = "ValidationError"
  readonly isJoi = true
  _original = some()

  get details() {
    return some<Detail[]>()
  }

  toJSON() {
    return { _original: this._original, details: this.details }
  }
}

const OVERRIDE = "~override"
const UNREAD = { isUnread: true, unread }

/** The rules of a schema, or of a literal that stands for one. */
function rulesOf(given: any): Rules {
  if (!isKnown(given)) return { ...blank("any"), ...UNREAD }
  if (given === null || typeof given === "string" || typeof given === "number" || typeof given === "boolean") {
    return { ...blank("any"), allowed: [given], isOnly: true, overrides: true }
  }
  if (isProxy(given)) return given["~rules"]
  if (Array.isArray(given)) return { ...blank("alternatives"), items: given.map(rulesOf) }
  if (given instanceof RegExp) return { ...blank("string"), checks: [{ name: "regex", value: given }] }
  return typeof given === "object" ? { ...blank("object"), keys: mapValues(given, rulesOf) } : { ...blank("any"), ...UNREAD }
}

/** A limit replaces an earlier one of its name. After a custom rule it may see another value than was sent. */
const check = (rules: Rules, name: string, value?: unknown) => ({
  checks: [...rules.checks.filter((it: Options) => it.name !== name || name === "regex" || name === "multipleOf"), ...(isEmpty(rules.changes) ? [{ name, value }] : [])],
})
const limit = (name: string) => (rules: Rules, value: unknown) => check(rules, name, value)
const sign = (name: string) => (rules: Rules) => check({ ...rules, checks: rules.checks.filter((it: Options) => it.name !== "positive" && it.name !== "negative") }, name)
const allow = (rules: Rules, ...values: unknown[]) =>
  values[0] === OVERRIDE ? { allowed: tail(values), overrides: true } : { allowed: [...rules.allowed, ...values.flat()] }
/** With a value that is not known, as a reference is, the known ones are not all that pass. */
function valid(rules: Rules, ...values: unknown[]) {
  const listed = { ...allow(rules, ...values.filter((it) => isKnown(it))), isOnly: true }
  return has(values, (it) => !isKnown(it)) ? { ...listed, hasUnlisted: true } : listed
}
const presence = (name: string) => () => ({ presence: name })
const keys = (rules: Rules, added?: Options) => ({ keys: added && { ...rules.keys, ...(isProxy(added) ? unread : mapValues(added, rulesOf)) } })
const items = (rules: Rules, ...added: unknown[]) => ({ items: [...rules.items, ...added.flat().map(rulesOf)] })

function when(rules: Rules, condition: Options, options: Options = condition) {
  const cases: Options[] = Array.isArray(options) ? options : [...(options.switch ?? []), options]
  const branch = (given: unknown) => (given === undefined ? blank("any") : rulesOf(given))
  const thens = cases.filter((it) => !it.switch).map((it) => branch(it.then))
  const otherwise = cases.filter((it) => it.otherwise !== undefined).map((it) => rulesOf(it.otherwise))
  return options.break ? UNREAD : { branches: [...rules.branches, [...thens, ...(isEmpty(otherwise) ? [blank("any")] : otherwise)]] }
}

function fork(rules: Rules, paths: string | string[], adjust: Callback) {
  const names = [paths].flat()
  if (has(names, (it) => !rules.keys?.[it])) return UNREAD
  return { keys: mapValues(rules.keys, (it: Rules, key: string) => (has(names, (name) => name === key) ? rulesOf(adjust(schema(it))) : it)) }
}

const COMMON: Methods = {
  ...each("label messages message meta note tag unit example id invalid disallow not", unstated),
  ...each("required exist", presence("required")),
  optional: presence("optional"),
  forbidden: presence("forbidden"),
  presence: (_, name) => ({ presence: name }),
  allow,
  ...each("valid equal", valid),
  default: (_, value) => ({ fallback: typeof value === "function" ? some() : value }),
  empty: (_, value) => (value === null || typeof value === "string" ? { empty: [value] } : UNREAD),
  description: (_, description) => ({ description }),
  strip: (_, isStripped = true) => ({ isStripped }),
  strict: (rules, isStrict = true) => ({ prefs: { ...rules.prefs, convert: !isStrict } }),
  ...each("prefs preferences options", (rules: Rules, prefs: Options) => ({ prefs: { ...rules.prefs, ...prefs } })),
  error: unstated,
  custom: (rules, change) => ({ changes: [...rules.changes, change] }),
  concat: (rules, other) => joined(rules, rulesOf(other)),
  when,
}
const LENGTHS: Methods = { min: limit("min"), max: limit("max"), length: limit("length") }
const OWN: Record<string, Methods> = {
  any: {},
  string: {
    ...LENGTHS,
    ...each("base64 creditCard dataUri domain hostname ip isoDuration", unstated),
    ...each("trim lowercase uppercase case normalize hex isoDate", () => ({ rewrites: true })),
    ...each("pattern regex", (rules: Rules, pattern: RegExp, options?: Options) => (optionsIn(options).invert ? {} : check(rules, "regex", pattern))),
    // It also takes one in braces, or with no dashes.
    ...each("guid uuid", (rules: Rules) => check({ ...rules, ...check(rules, "uuid") }, "converts")),
    alphanum: (rules) => check(rules, "regex", /^[a-zA-Z0-9]+$/),
    token: (rules) => check(rules, "regex", /^\w+$/),
    email: (rules, options) => (options?.multiple ? {} : check(rules, "email")),
    uri: (rules, options) => (options?.allowRelative || options?.relativeOnly ? {} : check(rules, "url")),
    insensitive: () => ({ ignoresCase: true }),
  },
  number: {
    ...each("precision unsafe", unstated),
    min: limit("min"),
    max: limit("max"),
    greater: limit("gt"),
    less: limit("lt"),
    multiple: limit("multipleOf"),
    integer: limit("int"),
    port: limit("int"),
    positive: sign("positive"),
    negative: sign("negative"),
  },
  boolean: each("truthy falsy sensitive", unstated),
  date: each("iso min max greater less", unstated),
  array: { ...LENGTHS, ...each("unique has sort", unstated), items },
  alternatives: { try: items, match: unstated },
  object: {
    ...each("and nand or oxor with without min max length assert", unstated),
    keys,
    append: (rules, added) => (added ? keys(rules, added) : {}),
    unknown: (_, unknown = true) => ({ unknown }),
    pattern: () => ({ hasPatterns: true }),
    xor: (_, ...peers) => ({ peers }),
    fork,
  },
}

function validate(rules: Rules, given: unknown, prefs?: Options) {
  const whole = wholeOf(rules, prefs)
  return { error: passes(whole, given) ? undefined : new ValidationError(), value: whole._output }
}

function attempt(rules: Rules, given: unknown, prefs?: Options) {
  const { error, value } = validate(rules, given, prefs)
  if (error) throw error
  return value
}

function schema(rules: Rules): any {
  return proxy((name) => {
    if (name === "~rules") return rules
    if (name === "validate") return (given: unknown, prefs?: Options) => validate(rules, given, prefs)
    if (name === "validateAsync") return async (given: unknown, prefs?: Options) => attempt(rules, given, prefs)
    if (name === "extract") return (key: string) => (rules.keys?.[key] ? schema(rules.keys[key]) : unread)
    const method = OWN[rules.type][name] ?? COMMON[name]
    return method ? (...args: unknown[]) => apart(() => schema({ ...rules, ...method(rules, ...args) })) : unread
  })
}

const prefsAmong = (args: Options[]) => args.filter((it) => typeof it === "object" && !(it instanceof Error))[0]
const ROOT: Options = {
  ...Object.fromEntries(["any", "string", "number", "boolean", "date", "array"].map((type) => [type, () => schema(blank(type))])),
  bool: () => schema(blank("boolean")),
  object: (shape?: Options) => schema(blank("object")).keys(shape),
  ...each("alternatives alt", (...cases: unknown[]) => schema(blank("alternatives")).try(...cases)),
  compile: (given: unknown) => apart(() => schema(rulesOf(given))),
  ...each("attempt assert", (given: unknown, wanted: unknown, ...rest: Options[]) => attempt(apart(() => rulesOf(wanted)), given, prefsAmong(rest))),
  ref: () => some(),
  isSchema: (given: Options) => isProxy(given),
  isError: (error: unknown) => error instanceof ValidationError,
  override: OVERRIDE,
  ValidationError,
}

const Joi: any = proxy((name) => (name === "default" ? Joi : (ROOT[name] ?? (COMMON[name] ? schema(blank("any"))[name] : unread))))
export default Joi
