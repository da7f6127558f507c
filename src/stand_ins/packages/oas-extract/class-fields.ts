// The schema of one field of a class, by its rules and by what class-transformer does to it before.
import { isEmpty, kindOf, type Member, type Options, outcomeOf, proxy, type Schema, some, surely, z } from "oas-extract"
import { changeBy, type Treatment } from "oas-extract/class-plans"
import { choicesIn, limitsIn, orAnything, type Rule, typeIn, valuesOf } from "oas-extract/class-rules"
import { all, has, limited } from "oas-extract/validators"

export type Field = Member & { rules: Rule[]; treatment: Treatment; hint?: Options }

const CONVERTERS = ["String", "Number", "Boolean", "Date"]
const SAMPLES: Options = { string: "a@b.co", number: 1, boolean: true }

export const hasUnread = (it: Options): boolean => kindOf(it.unread) !== "none"

const withRole = (field: Field, role: string): Rule[] => field.rules.filter((it) => it.role === role)

/** Whether every `@ValidateIf` surely has this value checked, whatever the other fields hold. */
const isChecked = (field: Field, value: unknown): boolean =>
  all(withRole(field, "condition"), (it) => surely(!!outcomeOf(() => it.holds({ ...some(), [field.name]: value }, value))))

/** The proxy stands for any truthy value, since no comparison with a constant is decided for it. */
const isAlwaysChecked = (field: Field): boolean =>
  all(withRole(field, "condition"), (it) => it.skipsOnlyMissing) || [proxy(() => some()), "", 0, false, []].every((it) => isChecked(field, it))

function refuses(field: Field, missing: null | undefined, options: Options): boolean {
  if (!isChecked(field, missing)) return false
  if (!isEmpty(withRole(field, "defined"))) return true
  if (options.skipMissingProperties || (missing === null ? options.skipNullProperties : options.skipUndefinedProperties)) return false
  const isLeftOut = (it: Rule) => it.choices && surely(!has(it.choices, (choice) => choice === missing))
  return has(withRole(field, "check"), (it) => it.isNeeded || isLeftOut(it)) || (missing === null && !isEmpty(withRole(field, "nested")))
}

/** A value or an item, where `nested` is the schema of the class that it becomes. */
function single(field: Field, checks: Rule[], nested?: Schema): Schema | undefined {
  const kind = kindOf(field.treatment.type)
  if (kind === "unread" || kind === "other") return undefined
  if (typeIn(checks) === "date") return z.coerce.date()
  if (CONVERTERS.includes(kind) && typeIn(checks) !== "object") return valuesOf(checks)?.converts()
  return typeIn(checks) === "object" || !typeIn(checks) ? (nested ?? valuesOf(checks)) : valuesOf(checks)
}

/** A rule with `each` takes a lone value too, and so does `@ValidateNested`. */
function checked(field: Field, nested?: Schema): Schema | undefined {
  const checks = withRole(field, "check")
  const [whole, each] = [checks.filter((it) => !it.options.each), checks.filter((it) => it.options.each)]
  const item = single(field, each, nested)
  if (typeIn(whole) === "list") return limited(z.array(item ?? z.any()), limitsIn(whole, "list"))
  if (typeIn(whole) || choicesIn(whole)) return single(field, checks.filter((it) => !it.options.each || it.type !== "list"), nested)
  const isMany = has(field.rules, (it) => it.options.each && it.role !== "condition")
  return item && isMany ? z.union([item, z.array(item)]) : item
}

/** A `@Transform` may take anything. Where it is seen to let a value of the checked type by, that type is shown. */
function beforeChange(field: Field): Schema | undefined {
  const whole = withRole(field, "check").filter((it) => !it.options.each)
  const [type, choices] = [typeIn(whole), choicesIn(whole)]
  const changed = (value: unknown) => outcomeOf(() => changeBy(field.treatment.changes, field.name)(value, some()))
  if (choices) return all(choices, (it) => surely(changed(it) === it)) ? z.enum(choices).converts() : undefined
  const sample = type && SAMPLES[type]
  if (!sample || ![sample, `${sample}`].some((it) => surely(typeof changed(it) === type))) return undefined
  const isKept = surely(changed(sample) === sample)
  return valuesOf(whole.map((it) => ({ type: it.type, format: isKept && it.format }))).converts()
}

/** What `@ApiProperty` says, which nothing enforces. */
function hinted({ hint }: Field): Schema | undefined {
  if (!hint) return undefined
  const type = surely(typeof hint.type === "string") ? hint.type : kindOf(hint.type).toLowerCase()
  const one = valuesOf([{ type: SAMPLES[type] ? type : undefined, choices: hint.enum && (Array.isArray(hint.enum) ? hint.enum : Object.values(hint.enum)) }])
  return (one && hint.isArray ? z.array(one) : one)?.converts()
}

function present(field: Field, nested?: Schema): Schema {
  const isSure = field.isField && isAlwaysChecked(field)
  const after = isSure ? checked(field, nested) : undefined
  const isChanged = !isEmpty(field.treatment.changes)
  if (after && !isChanged) return after
  // A `@Transform` may give a plain object, which no rule of a class then holds for.
  const output = after && !nested ? after._output : some()
  const before = isSure && isChanged ? beforeChange(field) : hinted(field)
  return before || after ? orAnything(before).transform(() => output) : orAnything()
}

export function schemaOfField(field: Field, nested: Schema | undefined, options: Options): { schema: Schema; isNeeded: boolean } {
  // It may be any decorator, such as one that makes the field optional or changes its value.
  if (hasUnread(field)) return { schema: field.unread, isNeeded: false }
  const { treatment, initial, hint } = field
  const isChanged = !isEmpty(treatment.changes)
  let schema = present(field, nested)
  if (!refuses(field, null, options)) schema = schema.nullable()
  const hasInitial = !surely(initial === undefined)
  // An exposed key is set even if it was not sent.
  const isAlwaysSet = treatment.isExposed && !options.conversion.exposeDefaultValues
  // Where a missing key sets nothing, the field may be sent under its own name too.
  const hasTwoKeys = treatment.key !== field.name && (!isAlwaysSet || options.conversion.exposeUnsetFields === false)
  const isNeeded = field.isField && !hasInitial && !hasTwoKeys && !(isAlwaysSet && isChanged) && refuses(field, undefined, options)
  const isFilled = hasInitial && !isAlwaysSet && (surely(initial !== undefined) || refuses(field, undefined, options))
  if (!isNeeded) schema = isFilled ? schema.default(initial) : schema.optional()
  const description = hint?.description ?? field.description
  return { schema: description || hint ? schema.meta({ description, example: hint?.example, deprecated: hint?.deprecated }) : schema, isNeeded }
}
