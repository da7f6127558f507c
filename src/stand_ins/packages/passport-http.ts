import type { Request } from "oas-extract"
import { authorization, HeaderStrategy } from "oas-extract/passport"

export class BasicStrategy extends HeaderStrategy {
  readonly name: string = "basic"

  proofIn(req: Request) {
    return authorization(req, "Basic")
  }
}
