import { type Callback, type Context, type Next, type Options, type Request, type Response, some, something } from "oas-extract"
import { Catch } from "@nestjs/common/decorators"
import { HttpException } from "@nestjs/common/exceptions"
import { createParamDecorator } from "@nestjs/common/parameters"
import { ValidationPipe } from "@nestjs/common/pipes/validation.pipe"

function chooseLanguage(req: Request, _res: Response, next: Next) {
  req.i18nLang = some<string>()
  req.i18nContext = req.i18nService = something()
  next()
}

export class I18nModule {
  static forRoot: Callback = () => I18nModule
  static forRootAsync: Callback = () => I18nModule

  configure(consumer: Options) {
    consumer.apply(chooseLanguage).forRoutes("*")
  }
}

export const I18nLang = createParamDecorator(() => some<string>())
export const I18n = createParamDecorator(() => something())

export class I18nValidationException extends HttpException {
  constructor(
    readonly errors: unknown[],
    status: number = 400,
  ) {
    super(some<string>(), status)
  }
}

export const i18nValidationErrorFactory = (errors: unknown[]) => new I18nValidationException(errors)

export class I18nValidationPipe extends ValidationPipe {
  constructor(options?: Options) {
    super({ ...options, exceptionFactory: i18nValidationErrorFactory })
  }
}

@Catch(I18nValidationException)
export class I18nValidationExceptionFilter {
  constructor(private readonly options?: Options) {}

  catch(error: I18nValidationException, host: Context) {
    const { errorHttpStatusCode: statusCode = error.getStatus(), responseBodyFormatter } = this.options ?? {}
    const body = responseBodyFormatter ? responseBodyFormatter(host, error, some()) : { statusCode, message: some(), error: error.getResponse() }
    host.getResponse().status(statusCode).send(body)
  }
}
