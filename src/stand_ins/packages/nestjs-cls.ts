import { type Callback, type Context, isKnown, type Next, type Options, type Request, type Response, some, unread } from "oas-extract"
import { currentRequest, provided } from "oas-extract/nest"
import { Global, Module } from "@nestjs/common/decorators"

export const CLS_REQ = "~request"
const OPTIONS = "~cls options"

/** The store is kept on the request, so a key that nothing in sight sets is a doubt. */
const store = (): Request => currentRequest

export class ClsService {
  get(key?: string) {
    if (key === CLS_REQ) return store()
    return isPlain(key) ? store()[`cls.${key}`] : unread(store())
  }

  set(key: string, value: unknown) {
    if (!isPlain(key)) return unread(store(), value)
    // A key with dots is a path into another key's value.
    store()[`cls.${key.split(".")[0]}`] = some()
    store()[`cls.${key}`] = value
  }

  has(key: string) {
    return this.get(key) !== undefined
  }

  getId() {
    return some<string>()
  }

  isActive() {
    return some<boolean>()
  }
}

const isPlain = (key: unknown) => isKnown(key) && typeof key === "string"

const service = new ClsService()
export const ClsServiceManager = { getClsService: () => service }

async function setUp(kind: string, ...given: unknown[]) {
  const own = provided(OPTIONS)?.[kind]
  if (own?.mount && own.setup) await own.setup(service, ...given)
}

const middleware = async (req: Request, res: Response, next: Next) => {
  await setUp("middleware", req, res)
  next()
}

const guard = {
  async canActivate(context: Context) {
    await setUp("guard", context)
    return true
  },
}

const interceptor = {
  async intercept(context: Context, next: Options) {
    await setUp("interceptor", context)
    return next.handle()
  },
}

class RootModule {
  configure(consumer: Options) {
    consumer.apply(middleware).forRoutes("*")
  }
}

function configured(provider: Options, imports?: unknown[]) {
  const providers = [{ provide: OPTIONS, ...provider }, { provide: "APP_GUARD", useValue: guard }, { provide: "APP_INTERCEPTOR", useValue: interceptor }]
  return { module: ClsModule, imports: [{ module: RootModule, imports, providers }] }
}

@Global()
@Module({ providers: [{ provide: ClsService, useValue: service }], exports: [ClsService] })
export class ClsModule {
  static forRoot: Callback = (options: Options = {}) => configured({ useValue: options })
  static forRootAsync: Callback = ({ useFactory, inject, imports }: Options) => configured({ useFactory, inject }, imports)
  static forFeature: Callback = () => ClsModule
  static forFeatureAsync: Callback = () => ClsModule
}
