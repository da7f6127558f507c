// The rules of class-validator that hold for a class, and the values that those of one field take.
import { type Class, isEmpty, isKnown, lineageOf, type Options, type Schema, z } from "oas-extract"
import { type Note, ownNotes, shareOne } from "oas-extract/notes"
import { all, anything, has, type Limit, limited } from "oas-extract/validators"

export const RULES = "class-validator"

/**
 * A rule's `role` is "check", "defined", "nested", "condition" or "allow". A check may have the `type` that it
 * demands, `limits`, a `format`, `choices`, and `isNeeded` if it refuses `null` and `undefined`.
 */
export type Rule = Note

function isInGroups({ options: own }: Rule, { groups, always, strictGroups }: Options): boolean {
  const hasGroups = !!own.groups?.length
  if (own.always ?? (always && !hasGroups)) return true
  return groups?.length ? hasGroups && shareOne(own.groups, groups) : !(strictGroups && hasGroups)
}

/** A rule of the class itself puts aside all inherited ones of its field and role. */
export function rulesOf(type: Class, options: Options): Rule[] {
  const [own, ...inherited] = lineageOf(type).map((it) => ownNotes(RULES, it).filter((rule) => isInGroups(rule, options)))
  return [...own, ...inherited.flat().filter((rule) => !has(own, (it) => it.field === rule.field && it.role === rule.role))]
}

const BASES: Record<string, () => Schema> = {
  string: () => z.string(),
  number: () => z.number(),
  boolean: () => z.boolean(),
  date: () => z.date(),
  object: () => z.looseObject({}),
  coordinate: () => z.union([z.number(), z.string()]),
}

export const typeIn = (checks: Rule[]): string | undefined => checks.filter((it) => it.type)[0]?.type

export const choicesIn = (checks: Rule[]): unknown[] | undefined => checks.filter((it) => it.choices && isKnown(it.choices) && all(it.choices, isKnown))[0]?.choices

export function limitsIn(checks: Rule[], type?: string): Limit[] {
  const limits = checks.filter((it) => it.type === type).flatMap((it) => it.limits ?? [])
  return type === "string" && has(checks, (it) => it.refusesEmpty) ? [...limits, ["min", 1]] : limits
}

/** What passes these checks, where that is no list. Without a type or choices, it is `undefined`. */
export function valuesOf(checks: Rule[]): Schema | undefined {
  const [type, choices] = [typeIn(checks), choicesIn(checks)]
  if (choices && !isEmpty(choices)) return z.enum(choices)
  if (!type) return undefined
  if (type === "list") return limited(z.array(z.any()), limitsIn(checks, type))
  const formats = checks.filter((it) => it.format).map((it): Limit => [it.format])
  return limited(BASES[type](), [...limitsIn(checks, type), ...(type === "string" ? formats : [])])
}

export const orAnything = (schema?: Schema): Schema => schema ?? anything()
