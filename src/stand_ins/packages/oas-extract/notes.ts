// What decorators note on a class, in lists that are kept by their subject.
import { type Class, kindOf, lineageOf, type Options } from "oas-extract"
import { has } from "oas-extract/validators"

export type Note = Options

export const ownNotes = (subject: string, type: Class): Note[] => (kindOf(type) === "class" ? (Reflect.getOwnMetadata(subject, type) ?? []) : [])

export function addNotes(subject: string, type: Class, notes: Note[]) {
  Reflect.defineMetadata(subject, [...ownNotes(subject, type), ...notes], type)
}

/** Those of the class come first, and then those of its ancestors. */
export const allNotes = (subject: string, type: Class): Note[] => lineageOf(type).flatMap((it) => ownNotes(subject, it))

/** A decorator of a class or of a member. Its note gets the member's name as `field`. */
export const noting = (subject: string, note: Note) => (target: Options, field?: string) => {
  addNotes(subject, field === undefined ? target : target.constructor, [{ ...note, field }])
}

/** Unlike `reverse`, this keeps the order known. */
export const newestFirst = (notes: Note[]): Note[] => notes.reduce((all, it) => [it, ...all], [])

/** Holds the notes that belong to no class. A top-level list that functions add to would be taken to hold anything. */
export class Everywhere {}

export const shareOne = (some: unknown[], others: unknown[]): boolean => has(some, (it) => has(others, (other) => other === it))
