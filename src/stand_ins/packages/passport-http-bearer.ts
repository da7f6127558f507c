import type { Request } from "oas-extract"
import { authorization, HeaderStrategy } from "oas-extract/passport"

// It takes `access_token` in a body or a query too. The header always works, so that is the one shown.
export class Strategy extends HeaderStrategy {
  readonly name: string = "bearer"

  proofIn(req: Request) {
    return authorization(req, "Bearer")
  }
}

export default Strategy
