import { type Callback, type Options, some } from "oas-extract"

export class ConfigurableModuleBuilder {
  constructor(
    _settings?: Options,
    private readonly extras: Options = {},
    private readonly amend: Callback = (definition) => definition,
  ) {}

  setClassMethodName() {
    return this
  }

  setExtras(extras: Options, amend: Callback = this.amend) {
    return new ConfigurableModuleBuilder({}, extras, amend)
  }

  setFactoryMethodName() {
    return this
  }

  build() {
    const token = Symbol()
    const define = (module: unknown, options: Options, provider: Options) =>
      this.amend({ module, imports: options?.imports, providers: [{ provide: token, ...provider }] }, { ...this.extras, ...options })
    class ConfigurableModuleClass {
      static register(options: Options) {
        return define(this, options, { useValue: options })
      }
      static registerAsync(options: Options) {
        return define(this, options, { useFactory: options.useFactory ?? (() => some()), inject: options.inject })
      }
      static forRoot(options: Options) {
        return this.register(options)
      }
      static forRootAsync(options: Options) {
        return this.registerAsync(options)
      }
    }
    return { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: token }
  }
}
