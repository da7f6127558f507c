// The data that becomes a valid instance of a class, and the instance that it becomes.
import { type Class, instanceWith, isEmpty, kindOf, lineageOf, membersOf, named, once, type Options, type Schema, some, unread, z } from "oas-extract"
import { type Field, hasUnread, schemaOfField } from "oas-extract/class-fields"
import { CONVERSIONS, isSelective, isUnread, treatmentOf } from "oas-extract/class-plans"
import { rulesOf } from "oas-extract/class-rules"
import { allNotes } from "oas-extract/notes"
import { has } from "oas-extract/validators"

export const HINTS = "swagger"

export type Checked = {
  input: Schema
  /** What a handler gets. */
  output: unknown
  /** It is more than its fields, or they have other names than the keys that are sent. */
  isInstance: boolean
  /** Whether it has a required field. */
  isNeeded: boolean
  canRefuse: boolean
  /** The fields that have no rule. */
  unlisted: string[]
}

const OPEN = { schema: z.any().optional(), isNeeded: false }
const AS_ASSIGNED = { isKept: true, isExposed: false, changes: [] }

/** Without `conversion`, the fields were assigned by hand. */
function fieldsOf(type: Class, options: Options): Field[] {
  const [rules, notes, hints] = [rulesOf(type, options), allNotes(CONVERSIONS, type), allNotes(HINTS, type)]
  const members = membersOf(type)
  const undeclared = rules.filter((rule) => !has(members, (it) => it.name === rule.field))
  const all = [...members, ...undeclared.map((it) => ({ name: it.field, isField: true, initial: undefined }))]
  return all.map((member: Options) => {
    const { name } = member
    const [own, changes, hint] = [rules, notes, hints].map((list) => list.filter((it) => it.field === name))
    const isDecorated = !isEmpty([...own, ...changes, ...hint])
    return {
      ...member,
      unread: hasUnread(member) ? member.unread : own.filter(hasUnread)[0]?.unread,
      // One with a condition of its own may be skipped.
      rules: own.map((it) => (it.options.validateIf ? { role: "allow", options: {} } : it)),
      treatment: options.isAssigned ? { ...AS_ASSIGNED, key: name } : treatmentOf(type, name, changes, "toClassOnly", options.conversion, isDecorated),
      hint: hint[0]?.options,
    }
  })
}

function nestedIn({ rules, treatment }: Field, options: Options): Schema | undefined {
  if (!has(rules, (it) => it.role === "nested")) return undefined
  if (kindOf(treatment.type) !== "class") return z.looseObject({})
  return z.lazy(() => {
    const { input, output, isInstance } = once(build, treatment.type, options)
    // Only within a union does it refer to its component.
    return z.union([isInstance ? input.transform(() => output) : input])
  })
}

function build(type: Class, options: Options): Checked {
  if (isUnread(options.conversion)) return { input: unread, output: some(), isInstance: true, isNeeded: false, canRefuse: true, unlisted: [] }
  const fields = fieldsOf(type, options)
  const isListed = (it: Field) => !isEmpty(it.rules) || hasUnread(it)
  const isRenamed = has(fields, (it) => it.name !== it.treatment.key)
  // Of two fields with one key, only one gets the value.
  const isRival = (field: Field) => isRenamed && has(fields, (it) => it.name !== field.name && it.treatment.key === field.treatment.key)
  const entries = fields
    .filter((it) => it.treatment.isKept && (isListed(it) || (it.isField && !options.whitelist)))
    .map((it) => ({ name: it.name, key: it.treatment.key, ...(isRival(it) ? OPEN : schemaOfField(it, nestedIn(it, options), options)) }))
  const shapeBy = (side: "name" | "key") => Object.fromEntries(entries.map((it) => [it[side], it.schema]))
  const hasUnreadBase = has(lineageOf(type), (it) => kindOf(it) !== "class")
  const drops = !options.isAssigned && isSelective(type, options.conversion)
  // A key that is not copied is not there to be refused.
  const copiesAll = !drops && !isRenamed && !options.conversion.excludePrefixes && !has(fields, (it) => !it.treatment.isKept)
  const strips = (options.whitelist && !hasUnreadBase) || drops
  const isStrict = strips && options.forbidNonWhitelisted && copiesAll
  const object = isStrict ? z.strictObject : strips ? z.object : z.looseObject
  const input = named(object(shapeBy("key")), type)
  const isInstance = isRenamed || has(fields, (it) => !it.isField) || has(allNotes(CONVERSIONS, type), (it) => it.kind !== "type")
  return {
    input,
    output: isInstance ? instanceWith(type, object(shapeBy("name"))._output) : input._output,
    isInstance,
    isNeeded: has(entries, (it) => it.isNeeded),
    canRefuse: hasUnreadBase || !!(options.whitelist && options.forbidNonWhitelisted) || has(fields, isListed),
    unlisted: fields.filter((it) => it.isField && !isListed(it)).map((it) => it.name),
  }
}

/** `conversion` holds the options of class-transformer, where that makes the instance. */
export function checksOf(type: Class, given: Options, conversion?: Options): Checked {
  const { whitelist, forbidNonWhitelisted, skipMissingProperties, skipNullProperties, skipUndefinedProperties, groups, always, strictGroups } = given
  const skips = { skipMissingProperties, skipNullProperties, skipUndefinedProperties }
  return once(build, type, { whitelist, forbidNonWhitelisted, ...skips, groups, always, strictGroups, isAssigned: kindOf(conversion) === "none", conversion: conversion ?? {} })
}

export class ValidationError {
  target?: unknown
  property!: string
  value?: unknown
  constraints?: Record<string, string>
  children?: ValidationError[]
  contexts?: Record<string, unknown>

  toString(): string {
    return some<string>()
  }
}

export const faults = (): ValidationError[] => [some<ValidationError>(), ...some<ValidationError[]>()]
