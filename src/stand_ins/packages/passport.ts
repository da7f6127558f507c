import { type Callback, maybe, type Next, type Options, type Request, type Response, some, something, unread } from "oas-extract"
import { Strategy } from "oas-extract/passport"

class AuthenticationError extends Error {
  readonly name: string = "AuthenticationError"
  status: number

  constructor(status: number) {
    super()
    this.status = status
  }
}

function addMethods(req: Request): void {
  req.isAuthenticated = () => Boolean(req.user)
  req.isUnauthenticated = () => !req.user
  req.login = req.logIn = (user: unknown, options?: Options, done?: Callback) => {
    req.user = user
    const callback = done ?? options
    if (typeof callback === "function") callback(some())
  }
  req.logout = req.logOut = (options?: Options, done?: Callback) => req.login(null, options, done)
}

export class Passport {
  strategies: Record<string, any>

  constructor() {
    this.strategies = {}
  }

  use(first: any, second?: Strategy) {
    if (typeof first === "string") this.strategies[first] = second
    else if (first instanceof Strategy) this.strategies[first.name] = first
    return this
  }

  serializeUser(): void {}
  deserializeUser(): void {}

  initialize() {
    return (req: Request, _res: Response, next: Next) => {
      addMethods(req)
      next()
    }
  }

  session() {
    return (req: Request, _res: Response, next: Next) => {
      addMethods(req)
      req.user = req.session.passport ? some() : undefined
      next()
    }
  }

  authenticate(name: any, second: Options = {}, third?: Callback) {
    const [options, callback] = typeof second === "function" ? [{}, second] : [second, third]
    return (req: Request, res: Response, next: Next) => {
      const strategy = this.strategies[name]
      if (!(strategy instanceof Strategy)) {
        unread(req, res, next)
        return callback && callback(some(), some(), some())
      }
      addMethods(req)
      if (strategy.admitsAll) return next()
      const status = strategy.statusFor(req)
      if (callback) return status === 200 ? callback(null, something(), some()) : callback(maybe() ? null : some(), false, some())
      if (status === 200) {
        req[options.assignProperty ?? "user"] = something()
        return options.successRedirect ? res.redirect(options.successRedirect) : next()
      }
      if (options.failureRedirect) return res.redirect(options.failureRedirect)
      if (options.failWithError) return next(new AuthenticationError(status))
      res.status(status).end(some<string>())
    }
  }
}

export default new Passport()
