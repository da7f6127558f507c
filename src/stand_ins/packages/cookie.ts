import { cookiesIn, some } from "oas-extract"

export function parse(text: string) {
  const cookies = cookiesIn(text)
  return cookies ? cookies : some<Record<string, string | undefined>>()
}
export const parseCookie = parse

export const serialize = () => some<string>()
export const stringifyCookie = serialize
export const stringifySetCookie = serialize

export default { parse, parseCookie, serialize, stringifyCookie, stringifySetCookie }
