import type { Options, Request } from "oas-extract"
import { Strategy as Base } from "oas-extract/passport"

export class Strategy extends Base {
  readonly name: string = "local"
  fields: string[]

  constructor(first: Options) {
    super()
    const { usernameField = "username", passwordField = "password" } = typeof first === "function" ? {} : first
    this.fields = [usernameField, passwordField]
  }

  proofIn(req: Request) {
    return req.body[this.fields[1]]
  }

  claimsIn(req: Request) {
    return [req.body[this.fields[0]], this.proofIn(req)]
  }

  statusFor(req: Request) {
    return req.body[this.fields[0]] && this.proofIn(req) ? super.statusFor(req) : 400
  }
}

export default Strategy
