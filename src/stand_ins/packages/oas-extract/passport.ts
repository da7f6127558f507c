import { isGenuine, maybe, type Request, something } from "oas-extract"

/** One of passport's strategies. */
export abstract class Strategy {
  abstract readonly name: string
  /** It lets a request go on without a user. */
  readonly admitsAll: boolean = false

  /** The credential that it finds in a request. */
  abstract proofIn(req: Request): unknown

  /** What the project's function is given to find the user by. */
  claimsIn(_req: Request): unknown[] {
    return [something()]
  }

  /** 200 where it lets a request in, or else the status of its refusal. */
  statusFor(req: Request): number {
    return isGenuine(this.proofIn(req)) ? 200 : 401
  }
}

/** A strategy that answers 400 to an `Authorization` that it cannot take apart. */
export abstract class HeaderStrategy extends Strategy {
  statusFor(req: Request): number {
    const status = super.statusFor(req)
    return status === 401 && req.headers.authorization && maybe() ? 400 : status
  }
}

export function authorization(req: Request, scheme: string) {
  const given = req.headers.authorization
  return given?.startsWith(scheme) ? given : undefined
}
