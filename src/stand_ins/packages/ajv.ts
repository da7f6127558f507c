import { apart, type Options, passes, proxy, some, unread } from "oas-extract"
import { schemaOf } from "oas-extract/json-schema"

type Fault = { instancePath: string; schemaPath: string; keyword: string; params: Record<string, any>; message?: string; [other: string]: any }

export class ValidationError extends Error {
  errors = some<Fault[]>()
}

export class Ajv {
  opts: Options
  #named: Options

  constructor(options: Options = {}) {
    this.opts = { ...options }
    this.#named = {}
    if (options.schemas) this.addSchema(options.schemas)
  }

  get errors() {
    return some<Fault[] | null>()
  }

  compile(root: Options) {
    const [options, named] = [{ ...this.opts }, { ...this.#named }]
    const schema = apart(() => schemaOf(root, { root, options, named, unread }))
    const check = (given: unknown) => passes(schema, given, true)
    const checkLater = async (given: unknown) => {
      if (!check(given)) throw new ValidationError()
      return given
    }
    return proxy((name) => (name === "errors" ? this.errors : name === "schema" ? root : unread), root.$async ? checkLater : check)
  }

  getSchema(name: string) {
    return this.#named[name] ? this.compile(this.#named[name]) : unread
  }

  validate(schema: Options, given: unknown) {
    return (typeof schema === "string" ? this.getSchema(schema) : this.compile(schema))(given)
  }

  addSchema(given: Options, key?: string) {
    for (const schema of [given].flat()) this.#named[key ?? schema.$id] = schema
    return this
  }

  addFormat() {
    return this
  }

  addKeyword() {
    return this
  }

  errorsText() {
    return some<string>()
  }
}

export default Ajv
