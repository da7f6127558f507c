import { type Context, maybe, some } from "oas-extract"
import { HttpException } from "@nestjs/common/exceptions"
import { ignored } from "@nestjs/common/metadata"

export const Throttle = ignored
export const SkipThrottle = ignored

export class ThrottlerException extends HttpException {
  constructor() {
    super(some<string>(), 429)
  }
}

export class ThrottlerGuard {
  async canActivate(context: Context) {
    if (maybe()) await this.throwThrottlingException(context, some())
    return true
  }

  async throwThrottlingException(_context: Context, _detail: unknown) {
    throw new ThrottlerException()
  }
}
