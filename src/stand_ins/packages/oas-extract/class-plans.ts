// What the decorators of class-transformer make of each key of a class.
import { type Class, converted, isEmpty, kindOf, type Member, membersOf, type Options, type Plan, some, type Step, surely } from "oas-extract"
import { allNotes, type Note, ownNotes, shareOne } from "oas-extract/notes"
import { has } from "oas-extract/validators"

export const CONVERSIONS = "class-transformer"

type Side = "toClassOnly" | "toPlainOnly"
export type Treatment = { key: string; isKept: boolean; isExposed: boolean; type?: unknown; changes: Note[] }

const holdsFor = (side: Side, { options }: Note): boolean => options[side] || !options[side === "toClassOnly" ? "toPlainOnly" : "toClassOnly"]

function isChosen({ options: own }: Note, { groups, version }: Options): boolean {
  if (version !== undefined && ((own.since && version < own.since) || (own.until && version >= own.until))) return false
  return groups?.length ? !own.groups || shareOne(own.groups, groups) : !own.groups?.length
}

/** Whether only exposed keys are copied. A class does not inherit this. */
export function isSelective(type: Class, options: Options): boolean {
  const [excludes, exposes] = ["exclude", "expose"].map((kind) => has(ownNotes(CONVERSIONS, type), (it) => it.kind === kind && !it.field))
  return !!options.excludeExtraneousValues || (excludes === exposes ? options.strategy === "excludeAll" : excludes)
}

/** With a discriminator, each value has a class of its own. */
function typeOf(note: Note | undefined, declared: () => unknown, isImplicit: boolean): unknown {
  if (!note) return isImplicit ? declared() : undefined
  if (note.options.discriminator || kindOf(declared()) === "Map") return some()
  return note.give ? note.give(some()) : declared()
}

/** `notes` are those of one member. `isDecorated` tells whether the compiler has emitted its type. */
export function treatmentOf(type: Class, name: string, notes: Note[], side: Side, options: Options, isDecorated: boolean): Treatment {
  const of = (kind: string) => notes.filter((it) => it.kind === kind)
  const exposure: Note | undefined = of("expose")[0]
  const isExposed = has(of("expose"), (it) => holdsFor(side, it))
  const isExcluded = has(of("exclude"), (it) => holdsFor(side, it)) || has<string>(options.excludePrefixes ?? [], (it) => name.startsWith(it))
  const isImplicit = side === "toClassOnly" && !!options.enableImplicitConversion && isDecorated
  return {
    key: exposure?.options.name ?? name,
    isKept: !isExcluded && (!exposure || isChosen(exposure, options)) && (isExposed || !isSelective(type, options)),
    isExposed,
    type: typeOf(of("type")[0], () => Reflect.getMetadata("design:type", type.prototype, name), isImplicit),
    changes: of("transform").filter((it) => holdsFor(side, it) && isChosen(it, options)),
  }
}

/** One function for all the `@Transform`s of a key. The uppermost runs first, and those of ancestors before it. */
export const changeBy = (changes: Note[], key: string) => (given: unknown, obj: unknown) =>
  changes.reduceRight((value, it) => it.change({ value, key, obj, type: some(), options: some() }), given)

function stepsOf(type: Class, members: Member[], side: Side, options: Options): Step[] {
  const notes = allNotes(CONVERSIONS, type)
  const isToClass = side === "toClassOnly"
  return members.flatMap(({ name, isField }) => {
    const own = notes.filter((it) => it.field === name)
    if (isEmpty(own) && !options.excludePrefixes && !(isToClass && options.enableImplicitConversion)) return []
    const { key, isKept, isExposed, type: inner, changes } = treatmentOf(type, name, own, side, options, true)
    // The compiler emits a type only for a field that has some decorator.
    const taken = isEmpty(own) && inner ? some() : inner
    const change = isEmpty(changes) ? undefined : changeBy(changes, name)
    const step = { isExposed, type: taken, isChanged: !!change || kindOf(taken) !== "none" }
    return [isToClass ? { ...step, from: key, to: name, isKept: isKept && isField, after: change } : { ...step, from: name, to: key, isKept, before: change }]
  })
}

/** These options change which decorators count. */
export const isUnread = (options: Options): boolean => !!(options.ignoreDecorators || options.targetMaps)

function planToClass(type: Class, options: Options): Plan {
  if (isUnread(options)) return some()
  const members = membersOf(type)
  const filled = members.filter((it) => it.isField && !surely(it.initial === undefined))
  const initial = Object.fromEntries(filled.map((it) => [it.name, it.initial]))
  return { steps: stepsOf(type, members, "toClassOnly", options), isSelective: isSelective(type, options), initial }
}

function planToPlain(type: Class, options: Options): Plan | undefined {
  if (isUnread(options)) return some()
  const isPlain = isEmpty(allNotes(CONVERSIONS, type)) && !isSelective(type, options) && !options.excludePrefixes
  if (isPlain) return has(membersOf(type), (it) => it.name === "toJSON") ? { steps: [], isSelective: false } : undefined
  return { steps: stepsOf(type, membersOf(type), "toPlainOnly", options), isSelective: isSelective(type, options) }
}

export const toClass = (type: Class, value: unknown, options: Options = {}) => converted(value, type, planToClass, options)

export const toPlain = (value: unknown, options: Options = {}) => converted(value, undefined, planToPlain, options)
