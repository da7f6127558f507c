import { type Callback, type Options, some, surely } from "oas-extract"

export const registerAs = (token: string, load: Callback) => Object.assign(() => load(), { token, KEY: `CONFIGURATION(${token})`, asProvider: () => some() })

export class ConfigService {
  /** A schema of the environment may give its variables other types, and defaults. */
  constructor(
    private readonly loaded: Options = {},
    private readonly isConverted: boolean = false,
  ) {}

  get(key: string, second?: Options) {
    const [first, ...rest] = key.split(".")
    const own = rest.reduce((it, name) => it?.[name], this.loaded[first])
    const found = own ?? (this.isConverted || rest[0] !== undefined ? some() : process.env[key])
    return second === undefined || surely(second?.infer) ? found : (found ?? second)
  }

  getOrThrow(key: string, second?: Options) {
    const found = this.get(key, second)
    if (found === undefined) throw new TypeError()
    return found
  }
}

const providerOf = (load: Options) => ({ provide: load.KEY, useFactory: load, inject: [] })

function configured(loads: Options[], more: Options[]) {
  const providers = [...loads.filter((it) => typeof it.token === "string").map(providerOf), ...more]
  return { module: ConfigModule, global: true, providers, exports: providers }
}

export class ConfigModule {
  static forRoot({ load = [], validate, validationSchema }: Options = {}) {
    const add = (all: Options, it: Options) => ({ ...all, ...(typeof it.token === "string" ? { [it.token]: it() } : it()) })
    const useFactory = () => new ConfigService(load.reduce(add, {}), Boolean(validate ?? validationSchema))
    return configured(load, [{ provide: ConfigService, useFactory, inject: [] }])
  }

  static forFeature(load: Options) {
    return configured([load], [])
  }
}
