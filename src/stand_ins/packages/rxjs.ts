// Each observable gives one value, as those of a handler and an interceptor do.
import { type Callback, type Options, unread } from "oas-extract"
import { derived, emitted, lazily } from "oas-extract/rxjs"

const same = <T>(value: T): T => value

export const of = (value: unknown, more?: unknown) => (more === undefined ? lazily(() => value) : unread(value, more))
export const from = (source: unknown) => (Array.isArray(source) ? unread(source) : lazily(() => emitted(source)))
export const defer = (make: Callback) => lazily(() => emitted(make()))
export const throwError = (error: unknown) =>
  lazily(() => {
    throw typeof error === "function" ? error() : error
  })

export const firstValueFrom = async (source: unknown) => emitted(derived(source, same))
export const lastValueFrom = firstValueFrom

export const map = (project: Callback) => (source: unknown) => derived(source, project)
export const mergeMap = (project: Callback) => (source: unknown) => derived(source, (value) => emitted(project(value)))
export const switchMap = mergeMap
export const concatMap = mergeMap
export const catchError = (recover: Callback) => (source: unknown) => derived(source, same, (error) => emitted(recover(error)))

export const tap = (observer: Options) => (source: unknown) =>
  derived(source, (value) => {
    if (typeof observer === "function") observer(value)
    else observer.next?.(value)
    return value
  })

export const finalize = (last: Callback) => tap(() => last())
export const timeout = () => same
export const retry = timeout
export const delay = timeout
export const take = timeout
