import { maybe, surely, unread } from "oas-extract"

type Keys = (string | string[])[]

const isPath = (key: string) => key.includes(".") || key.includes("[")

export function pick(object: any, ...keys: Keys) {
  if (keys.flat().some(isPath)) return unread(object)
  const picked: Record<string, unknown> = {}
  for (const key of keys.flat()) picked[key] = object?.[key]
  return picked
}

export function get(object: any, path: string | string[], fallback?: unknown) {
  const keys = typeof path === "string" ? path.split(".") : path
  if (!surely(keys.every((key) => !key.includes("[")))) return unread(object)
  let value = object
  for (const key of keys) value = value?.[key]
  return value === undefined ? fallback : value
}

export const isNil = (value: unknown) => value === undefined || value === null

export const isEmpty = (value: unknown) => !value || maybe()
