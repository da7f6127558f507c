import { apart, type Class, isSame, kindOf, type Options, surely, unread } from "oas-extract"
import { construct, fillFields, needing, sameAs } from "oas-extract/injection"
import { addNotes, Everywhere, newestFirst, ownNotes } from "oas-extract/notes"

const [FACTORY, VALUES] = ["typedi:factory", "typedi:values"]

// A token is only told from others, as a symbol is.
export function Token() {
  return Symbol()
}

export const Service = (options?: Options) => (type: Class) => {
  if (options?.factory) Reflect.defineMetadata(FACTORY, true, type)
}

export const Inject = (given?: Options) => needing(kindOf(given) === "none" ? {} : surely(typeof given === "function") ? { give: given } : { token: given })

const supply = (declared: Class, { token = declared, give }: Options): unknown => Container.get(give ? give() : token)

function find(token: Class) {
  const [known] = newestFirst(ownNotes(VALUES, Everywhere).filter(sameAs(token)))
  if (known) return known.value
  if (kindOf(token) !== "class" || isSame(Reflect.getOwnMetadata(FACTORY, token), true)) return unread()
  const value = construct(token, supply)
  Container.set(token, value)
  return fillFields(value, token, supply)
}

export const Container = {
  get: (token: unknown) => apart(() => find(token)),
  set(token: unknown, value: unknown) {
    addNotes(VALUES, Everywhere, [{ token, value }])
    return Container
  },
}

export default Container
