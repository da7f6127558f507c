import { cookies, isCookieHeader, some } from "oas-extract"

export const parse = (text: string) => (isCookieHeader(text) ? cookies() : some<Record<string, string | undefined>>())
export const parseCookie = parse

export const serialize = () => some<string>()
export const stringifyCookie = serialize
export const stringifySetCookie = serialize

export default { parse, parseCookie, serialize, stringifyCookie, stringifySetCookie }
