import { type Context, some } from "oas-extract"
import { HTTPException } from "hono/http-exception"

/** What Hono's logins throw. A message is a text, an object for JSON, or a function that gives either. */
export async function refusal(c: Context, status: number, message?: any) {
  const given = typeof message === "function" ? await message(c) : (message ?? some<string>())
  const res = typeof given === "string" ? c.text(given, status) : c.json(given, status)
  return new HTTPException(status, { res })
}
