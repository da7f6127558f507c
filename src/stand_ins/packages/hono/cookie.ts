import { type Context, cookie, some } from "oas-extract"

export const getCookie = (_c: Context, name: string, prefix?: string) =>
  cookie(prefix === "secure" ? `__Secure-${name}` : prefix === "host" ? `__Host-${name}` : name)
export const getSignedCookie = async (c: Context, _secret: unknown, name: string, prefix?: string) => getCookie(c, name, prefix)

export function setCookie(): void {}
export async function setSignedCookie(): Promise<void> {}
export const deleteCookie = () => some<string | undefined>()
