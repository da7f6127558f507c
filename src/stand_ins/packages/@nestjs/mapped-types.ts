import { IsOptional } from "class-validator"
import { type Class, classOfFields, isKnown, kindOf, membersOf, type Options, unread } from "oas-extract"
import { hasUnread } from "oas-extract/class-fields"
import { CONVERSIONS } from "oas-extract/class-plans"
import { RULES, rulesOf } from "oas-extract/class-rules"
import { HINTS } from "oas-extract/class-schemas"
import { addNotes, allNotes, noting, ownNotes } from "oas-extract/notes"
import { all, has } from "oas-extract/validators"

function derived(sources: Class[], keeps: (name: string) => boolean, isOptional = false): Class {
  const type = classOfFields(sources, keeps, isOptional)
  if (kindOf(type) !== "class") return type
  for (const source of sources) {
    const unknown = membersOf(source).filter(hasUnread).map((it) => ({ role: "check", field: it.name, unread: it.unread, options: {} }))
    addNotes(RULES, type, [...rulesOf(source, {}), ...unknown].filter((it) => keeps(it.field)))
    for (const subject of [CONVERSIONS, HINTS]) addNotes(subject, type, allNotes(subject, source).filter((it) => keeps(it.field)))
  }
  return type
}

const isGiven = (_: unknown, value: unknown) => value !== undefined

/** It makes the fields optional that have a note on one of these subjects. */
export const partialBy = (subjects: string[]) => (source: Class, options: Options = {}): Class => {
  const type = derived([source], () => true, true)
  const optional = options.skipNullProperties === false ? noting(RULES, { role: "condition", skipsOnlyMissing: true, holds: isGiven, options: {} }) : IsOptional()
  for (const field of new Set(subjects.flatMap((it) => ownNotes(it, type)).map((it) => it.field))) optional(type.prototype, field)
  return type
}

export const PartialType = partialBy([RULES])

const chosen = (isKept: boolean) => (source: Class, names: string[]): Class =>
  isKnown(names) && all(names, isKnown) ? derived([source], (name) => has(names, (it) => it === name) === isKept) : unread(source)

export const PickType = chosen(true)
export const OmitType = chosen(false)
export const IntersectionType = (...sources: Class[]): Class => derived(sources, () => true)
