// What the stand-ins of decorators share.
import type { Options } from "oas-extract"

export type Decorator = (target: any, key?: any, descriptor?: Options) => void

/** A decorator that changes nothing that a document says. */
export const ignored = (): Decorator => () => {}

/** It notes a value on a class, or on the function of a method. */
export const SetMetadata = (name: unknown, value: unknown): Decorator =>
  Object.assign((target: unknown, _key?: unknown, descriptor?: Options) => Reflect.defineMetadata(name, value, descriptor?.value ?? target), { KEY: name })

export const appended =
  (name: string, items: unknown[]): Decorator =>
  (target, _key, descriptor) => {
    const owner = descriptor?.value ?? target
    Reflect.defineMetadata(name, [...(Reflect.getMetadata(name, owner) ?? []), ...items], owner)
  }

export const applyDecorators =
  (...all: any[]): Decorator =>
  (target, key, descriptor) => {
    for (const decorator of all) {
      if (key === undefined) decorator(target)
      else decorator(target, key, descriptor)
    }
  }

/** An interceptor that leaves the reply as it is. */
export class Onlooker {
  intercept(_context: unknown, next: Options) {
    return next.handle()
  }
}
