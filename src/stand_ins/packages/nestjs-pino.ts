import { type Callback, harmless, type Options } from "oas-extract"
import { Global, Inject, Module } from "@nestjs/common/decorators"
import { pinoHttp } from "pino-http"

export { Onlooker as LoggerErrorInterceptor } from "@nestjs/common/metadata"

export class PinoLogger {}
export class Logger {}
export const InjectPinoLogger = () => Inject(PinoLogger)

const providers = [PinoLogger, Logger].map((provide) => ({ provide, useValue: harmless }))

@Global()
@Module({ providers, exports: providers })
export class LoggerModule {
  static forRoot: Callback = () => LoggerModule
  static forRootAsync: Callback = () => LoggerModule

  configure(consumer: Options) {
    consumer.apply(pinoHttp()).forRoutes("*")
  }
}
