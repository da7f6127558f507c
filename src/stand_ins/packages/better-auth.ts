import { type Options, cookie, header, isGenuine, some, something, surely, unread } from "oas-extract"

type Dates = { createdAt: Date; updatedAt: Date }
type User = Dates & { id: string; name: string; email: string; emailVerified: boolean; image: string | null }
type Session = Dates & { id: string; userId: string; token: string; expiresAt: Date }

function valueOf(field: Options) {
  const types: Options = { string: some<string>(), number: some<number>(), boolean: some<boolean>(), date: some<Date>() }
  const value = types[field.type] ?? some()
  return field.required === false && some<boolean>() ? null : value
}

function added(fields: Options = {}) {
  const returned = Object.entries<Options>(fields).filter(([, field]) => field.returned !== false)
  return Object.fromEntries(returned.map(([name, field]) => [name, valueOf(field)]))
}

export function betterAuth(options: Options) {
  const plugins: Options[] = options.plugins ?? []
  const has = (id: string) => surely(plugins.some((plugin) => surely(plugin.id === id)))
  // Over HTTPS, better-auth puts `__Secure-` before the name.
  const name = `${options.advanced?.cookiePrefix ?? "better-auth"}.session_token`
  const [takesBearer, isCustom] = [has("bearer"), has("custom-session")]
  const others = plugins.every((plugin) => surely(plugin.id === "bearer")) ? {} : some<Record<string, unknown>>()
  const user = { ...others, ...some<User>(), ...added(options.user?.additionalFields) }
  const session = { ...some<Record<string, unknown>>(), ...some<Session>() }

  async function getSession() {
    const bearer = takesBearer ? header("authorization") : undefined
    const token = bearer?.startsWith("Bearer ") ? bearer : cookie(name)
    if (!token || !isGenuine(token)) return null
    return isCustom ? something() : { user: { ...user }, session: { ...session } }
  }
  return { ...unread, api: { ...unread, getSession } }
}
