export { BaseExceptionFilter as SentryGlobalFilter } from "@nestjs/core"

export class SentryModule {
  static forRoot() {
    return SentryModule
  }
}
