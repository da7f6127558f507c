import { type Callback, maybe, some } from "oas-extract"

/** Both packages refuse what is no text, as a missing password is. */
function of<T>(text: string, result: T): T {
  text.trim()
  return result
}

export const hashSync = (text: string) => of(text, some<string>())
export const compareSync = (text: string) => of(text, maybe())

const later = (work: Callback, result: Callback) => (text: string, _other: unknown, done?: Callback) => {
  if (!done) return Promise.resolve(work(text))
  return maybe() ? done(some<Error>()) : done(some<null | undefined>(), result())
}

export const hash = later(hashSync, () => some<string>())
export const compare = later(compareSync, maybe)
