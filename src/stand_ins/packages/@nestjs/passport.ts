import { type Callback, type Context, type Options, type Request, some, surely, unread } from "oas-extract"
import { provided } from "oas-extract/nest"
import { CustomStrategy } from "oas-extract/nest-strategies"
import { Strategy } from "oas-extract/passport"
import { UnauthorizedException } from "@nestjs/common/exceptions"

const OPTIONS = "~passport options"

export function PassportStrategy(Base: any, name: string = new Base({}).name) {
  class Registered extends Base {
    private readonly firstArgument: string

    constructor(options?: Options) {
      super(options ?? {})
      this.firstArgument = options?.passReqToCallback ? "request" : "claims"
    }

    /** `validate` returns the user, or hands it to its last argument. */
    async userOf(req: Request) {
      if (this.statusFor(req) !== 200) return false
      let handed: unknown
      const given = [...this.claimsIn(req), (_error: unknown, user: unknown) => (handed = user)]
      return (await (this.firstArgument === "request" ? this.validate(req, ...given) : this.validate(...given))) ?? handed
    }
  }
  Reflect.defineMetadata("~alias", `~strategy ${name}`, Registered)
  return Registered
}

export const AuthGuard = (names?: string | string[]) =>
  class {
    async canActivate(context: Context) {
      const req = this.getRequest(context)
      let user: unknown = false
      for (const name of Array.isArray(names) ? names : [names ?? provided(OPTIONS).defaultStrategy]) {
        const strategy = provided(`~strategy ${name}`)
        if (user) break
        if (surely(strategy instanceof CustomStrategy)) user = await strategy.authenticate(req, context.getResponse(), () => strategy.userOf(req))
        else if (!surely(strategy instanceof Strategy)) user = unread(context)
        else if (strategy.admitsAll) return true
        else user = await strategy.userOf(req)
      }
      req.authInfo = some()
      req.user = this.handleRequest(null, user, some(), context)
      return true
    }

    getRequest(context: Context): Request {
      return context.switchToHttp().getRequest()
    }

    handleRequest(error: unknown, user: unknown, _info: unknown, _context: Context) {
      if (error || !user) throw error || new UnauthorizedException()
      return user
    }

    async logIn() {}
  }

const configured = (provider: Options) => ({ module: PassportModule, providers: [{ provide: OPTIONS, ...provider }] })

export class PassportModule {
  static register: Callback = (options: Options) => configured({ useValue: options })
  static registerAsync: Callback = () => configured({ useValue: some() })
}
