import { unread } from "oas-extract"

type Keys = (string | string[])[]

const isPath = (key: string) => key.includes(".") || key.includes("[")

export function pick(object: any, ...keys: Keys) {
  if (keys.flat().some(isPath)) return unread(object)
  const picked: Record<string, unknown> = {}
  for (const key of keys.flat()) picked[key] = object?.[key]
  return picked
}
