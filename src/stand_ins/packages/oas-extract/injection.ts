// How a container builds a class whose decorators name what it needs.
import { type Callback, type Class, isEmpty, isSame, lineageOf, type Options } from "oas-extract"
import { addNotes, allNotes, type Note, ownNotes } from "oas-extract/notes"

const NEEDS = "injection"

/** A decorator of a field or of a constructor's parameter. */
export const needing = (note: Note) => (target: Options, field?: string, position?: number) => {
  addNotes(NEEDS, field === undefined ? target : target.constructor, [{ ...note, field, position }])
}

export const sameAs = (token: unknown) => (it: Note): boolean => isSame(it.token, token)

const parametersOf = (type: Class): Class[] => Reflect.getMetadata("design:paramtypes", type) ?? []

/** `supply` gets the class that the compiler emits for a type, and all that is noted of that place. */
export function construct(type: Class, supply: Callback) {
  const declared = parametersOf(type)
  // An ancestor's notes are of its own constructor.
  const sharing = lineageOf(type).filter((it) => parametersOf(it).length === declared.length)
  const notes = sharing.map((it) => ownNotes(NEEDS, it).filter((note) => note.field === undefined)).filter((it) => !isEmpty(it))[0] ?? []
  return new type(...declared.map((it, position) => supply(it, Object.assign({}, ...notes.filter((note) => note.position === position)))))
}

export function fillFields(instance: Options, type: Class, supply: Callback) {
  const notes = allNotes(NEEDS, type).filter((it) => it.field !== undefined)
  for (const { field } of notes) {
    instance[field] = supply(Reflect.getMetadata("design:type", type.prototype, field), Object.assign({}, ...notes.filter((it) => it.field === field)))
  }
  return instance
}
