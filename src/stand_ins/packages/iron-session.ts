import { cookie, isGenuine, maybe, type Options, some } from "oas-extract"

const methods = { async save() {}, destroy() {}, updateConfig() {} }

/** It takes a store of cookies, or a request and a response. A new session has only its methods. */
export async function getIronSession(_source: unknown, second: Options, third?: Options) {
  const sealed = cookie((third ?? second).cookieName)
  if (sealed && isGenuine(sealed)) return { ...some<Record<string, unknown>>(), ...methods }
  // The methods can be called, but are not among its keys.
  return maybe() ? { ...methods } : {}
}
