import type { Request } from "oas-extract"
import { authorization, Strategy } from "oas-extract/passport"

export class BasicStrategy extends Strategy {
  readonly name: string = "basic"

  proofIn(req: Request) {
    return authorization(req, "Basic")
  }
}
