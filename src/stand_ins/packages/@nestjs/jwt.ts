import { decode, verify } from "jsonwebtoken"
import { some } from "oas-extract"

export { JsonWebTokenError, NotBeforeError, TokenExpiredError } from "jsonwebtoken"

export class JwtService {
  sign() {
    return some<string>()
  }

  async signAsync() {
    return some<string>()
  }

  verify(token: unknown) {
    return verify(token, some())
  }

  async verifyAsync(token: unknown) {
    return verify(token, some())
  }

  decode(token: unknown) {
    return decode(token)
  }
}

const registered = () => ({ module: JwtModule, global: true, providers: [JwtService], exports: [JwtService] })

export class JwtModule {
  static register = registered
  static registerAsync = registered
}
