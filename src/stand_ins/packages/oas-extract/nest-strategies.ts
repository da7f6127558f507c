// Strategies that only NestJS's guard runs. To passport itself, they are code that is not read.
import { type Callback, maybe, type Request, type Response, some, something } from "oas-extract"

/** The project's function gets the request, and does the whole check. */
export class CustomStrategy {
  readonly name: string = "custom"

  authenticate(_req: Request, _res: Response, findUser: Callback) {
    return findUser()
  }

  statusFor(): number {
    return 200
  }

  claimsIn(req: Request): unknown[] {
    return [req]
  }
}

export const oauthStrategy = (own: string) =>
  class extends CustomStrategy {
    readonly name: string = own

    /** A request with no word from the provider is sent there, and goes no further. */
    authenticate(req: Request, res: Response, findUser: Callback) {
      if (req.query.error) return false
      if (req.query.code || maybe()) return findUser()
      res.status(302).header("Location", some<string>()).send()
      return some<never>()
    }

    /** The access token, the refresh token and the profile. */
    claimsIn() {
      return [some<string>(), some<string | undefined>(), something()]
    }
  }
