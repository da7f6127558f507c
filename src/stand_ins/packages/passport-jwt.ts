import type { Callback, Options, Request } from "oas-extract"
import { authorization, Strategy as Base } from "oas-extract/passport"

export class Strategy extends Base {
  readonly name: string = "jwt"
  proofIn: Callback

  constructor(options: Options) {
    super()
    this.proofIn = options.jwtFromRequest
  }
}

export const ExtractJwt = {
  fromAuthHeaderAsBearerToken: () => (req: Request) => authorization(req, "Bearer"),
  fromAuthHeaderWithScheme: (scheme: string) => (req: Request) => authorization(req, scheme),
  fromHeader: (name: string) => (req: Request) => req.headers[name],
  fromBodyField: (name: string) => (req: Request) => req.body[name],
  fromUrlQueryParameter: (name: string) => (req: Request) => req.query[name],
  fromExtractors: (all: Callback[]) => (req: Request) => all.reduce((found, extract) => found || extract(req), null),
}
