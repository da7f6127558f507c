// What a guard, a decorator or a DTO uses that serves HTTP routes too.
import { type Context, proxy } from "oas-extract"

export { ignored as ArgsType, ignored as Field, ignored as HideField, ignored as InputType, ignored as ObjectType } from "@nestjs/common/metadata"

export class GqlExecutionContext {
  private constructor(private readonly http: Context) {}

  static create(context: Context) {
    return new GqlExecutionContext(context)
  }

  /** In an HTTP request, the response stands where a resolver has its context. */
  getContext() {
    return proxy((name) => (name === "req" || name === "request" ? this.http.getRequest() : this.http.getResponse()[name]))
  }

  getType() {
    return "http"
  }

  getClass() {
    return this.http.getClass()
  }

  getHandler() {
    return this.http.getHandler()
  }

  switchToHttp() {
    return this.http
  }
}
