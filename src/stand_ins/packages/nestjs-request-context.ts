import { currentRequest } from "oas-extract/nest"

export class RequestContextModule {}

export class RequestContext {
  static get currentContext() {
    return { req: currentRequest }
  }
}
