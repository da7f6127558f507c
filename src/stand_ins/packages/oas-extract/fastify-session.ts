import { cookie, type Options, proxy, some } from "oas-extract"
import { each } from "oas-extract/validators"

/** What a request has as its session. A new one has only its methods and the package's `own` members. */
export function session(cookieName: string, own: Options) {
  const get = () => (cookie(cookieName) === undefined ? undefined : some())
  const members: Options = { get, ...each("delete options regenerate set touch", () => {}), ...own }
  return proxy((name) => members[name] ?? get())
}
