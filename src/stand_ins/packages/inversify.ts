import { apart, type Callback, type Class, harmless, isEmpty, kindOf, type Options, proxy, unread } from "oas-extract"
import { construct, fillFields, needing, sameAs } from "oas-extract/injection"

export const injectable = () => () => {}
export const inject = (token: unknown) => needing({ token })
export const multiInject = (token: unknown) => needing({ token, isMany: true })
export const optional = () => needing({})
export const named = () => needing({ isUnread: true })
export const tagged = named
export const unmanaged = named
export const decorate = harmless

export class ContainerModule {
  constructor(readonly registry: Callback) {}
}

export class Container {
  private readonly bindings: Options[]
  private readonly instances: Options[]

  constructor() {
    this.bindings = []
    this.instances = []
  }

  bind(token: unknown) {
    const by = (make: Callback) => {
      this.bindings.push({ token, make })
      // A scope does not change what is built. A condition or a hook may.
      const rest: Options = proxy((name) => () => {
        if (!name.endsWith("Scope")) this.bindings.push({ token, make: unread })
        return rest
      })
      return rest
    }
    const methods: Options = {
      to: (type: Class) => by(() => this.resolve(type)),
      toSelf: () => by(() => this.resolve(token)),
      toConstantValue: (value: unknown) => by(() => value),
      toDynamicValue: (make: Callback) => by(() => make({ container: this, get: (it: unknown) => this.get(it) })),
      toService: (other: unknown) => by(() => this.get(other)),
    }
    return proxy((name) => methods[name] ?? (() => by(unread)))
  }

  /** It leaves two bindings, so what the token gives is not known. */
  rebind(token: unknown) {
    return this.bind(token)
  }

  load(...modules: ContainerModule[]) {
    const bind = (token: unknown) => this.bind(token)
    // From version 7, a module gets one object.
    for (const it of modules) it.registry(proxy((name) => (name === "bind" ? bind : unread), bind), unread, unread, unread)
  }

  isBound(token: unknown): boolean {
    return !isEmpty(this.bindings.filter(sameAs(token)))
  }

  getAll(token: unknown) {
    return apart(() => this.bindings.filter(sameAs(token)).map((it) => it.make()))
  }

  get(token: unknown) {
    return apart(() => {
      const [first, ...others] = this.bindings.filter(sameAs(token))
      if (first && isEmpty(others)) return first.make()
      // A class may be bound by an option, or by a decorator of another package.
      return !first && kindOf(token) === "class" ? this.resolve(token) : unread()
    })
  }

  resolve(type: Class) {
    const [known] = this.instances.filter(sameAs(type))
    if (known) return known.instance
    const supply = (declared: Class, { token = declared, isMany, isUnread }: Options) => (isUnread ? unread() : isMany ? this.getAll(token) : this.get(token))
    const instance = construct(type, supply)
    this.instances.push({ token: type, instance })
    return fillFields(instance, type, supply)
  }
}
