import { type Request, some } from "oas-extract"
import { authorization, HeaderStrategy } from "oas-extract/passport"

export class BasicStrategy extends HeaderStrategy {
  readonly name: string = "basic"

  proofIn(req: Request) {
    return authorization(req, "Basic")
  }

  claimsIn() {
    return [some<string>(), some<string>()]
  }
}
