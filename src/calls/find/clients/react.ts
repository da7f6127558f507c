import { type Callback, present, unknown } from "oas-extract"

export const useCallback = (work: Callback) => work
export const cache = (work: Callback) => work
export const memo = (component: Callback) => component
export const useMemo = (work: Callback) => work()

// What starts as a text, a number or a flag is taken never to be missing.
export function useState(first: unknown) {
  const isPlain = typeof first === "string" || typeof first === "number" || typeof first === "boolean"
  return [isPlain ? present : unknown, () => {}]
}

export default { ...unknown, useCallback, cache, memo, useMemo, useState }
