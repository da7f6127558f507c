import { isGenuine, some, something } from "oas-extract"

export async function jwtVerify(token: unknown) {
  if (!isGenuine(token)) throw new Error()
  return { payload: something(), protectedHeader: { ...some(), alg: some<string>() } }
}
