import type { Options, Request } from "oas-extract"
import { Strategy as Base } from "oas-extract/passport"

export class HeaderAPIKeyStrategy extends Base {
  readonly name: string = "headerapikey"

  constructor(private readonly options: Options) {
    super()
  }

  proofIn(req: Request) {
    return req.headers[(this.options?.header ?? "X-Api-Key").toLowerCase()]
  }
}

export default HeaderAPIKeyStrategy
