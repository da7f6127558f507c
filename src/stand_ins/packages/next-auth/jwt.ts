import { header, isGenuine, type Options, some, something } from "oas-extract"
import { session } from "oas-extract/next-auth"

export async function getToken({ cookieName }: Options) {
  const bearer = header("authorization")
  return session(cookieName) ?? (bearer?.startsWith("Bearer") && isGenuine(bearer) ? something() : null)
}

export const encode = async () => some<string>()
