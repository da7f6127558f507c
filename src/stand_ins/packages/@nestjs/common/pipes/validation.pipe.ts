import { refusal } from "@nestjs/common/exceptions"
import { type Argument, noteEnforced, Parsing } from "@nestjs/common/pipes"
import { type Callback, isEmpty, kindOf, maybe, type Options, passes, some, surely, unread, z } from "oas-extract"
import { toClass, toPlain } from "oas-extract/class-plans"
import { checksOf, faults, type ValidationError } from "oas-extract/class-schemas"

export class ValidationPipe {
  protected isTransformEnabled: boolean
  protected transformOptions: Options
  protected validatorOptions: Options
  protected exceptionFactory: Callback
  protected errorHttpStatusCode: number
  private readonly given: Options
  private readonly hasOwnOptions: boolean

  constructor(options?: Options) {
    this.given = options ?? {}
    const {
      transform, transformOptions, exceptionFactory, errorHttpStatusCode,
      disableErrorMessages: _messages, expectedType: _type, validateCustomDecorators: _custom, maxErrorMessagesLength: _length,
      ...validatorOptions
    } = this.given
    this.isTransformEnabled = !!transform
    this.transformOptions = transformOptions ?? {}
    this.validatorOptions = { forbidUnknownValues: false, ...validatorOptions }
    this.hasOwnOptions = !isEmpty(Object.keys(validatorOptions).filter((it) => it !== "forbidUnknownValues"))
    this.errorHttpStatusCode = errorHttpStatusCode ?? 400
    this.exceptionFactory = exceptionFactory ?? this.createExceptionFactory()
  }

  async transform(value: unknown, argument: Argument) {
    const metatype = this.given.expectedType ?? argument.metatype
    const converts = surely(this.isTransformEnabled) || !!this.given.transform
    if (!this.toValidate({ ...argument, metatype })) return converts ? this.transformPrimitive(value, argument) : value
    if (kindOf(metatype) !== "class" || this.given.validatorPackage || this.given.transformerPackage) {
      if (maybe()) throw await this.exceptionFactory(faults())
      return unread(value)
    }
    const { input, output, isNeeded, canRefuse } = checksOf(metatype, this.validatorOptions, this.transformOptions)
    // A missing value is checked as an empty object.
    const whole = argument.data && !isNeeded ? input.nullish() : input
    if (canRefuse) noteEnforced(argument, whole)
    if (canRefuse && !passes(whole, value)) throw await this.exceptionFactory(faults())
    if (!converts && !this.hasOwnOptions) return value
    // Where nothing is checked, the handler's own use of the value tells most.
    const instance = canRefuse || this.validatorOptions.whitelist ? output : toClass(metatype, value, this.transformOptions)
    return converts ? instance : toPlain(instance, this.transformOptions)
  }

  createExceptionFactory() {
    return (errors: ValidationError[] = []) => {
      const messages = this.given.disableErrorMessages ? undefined : this.flattenValidationErrors(errors)
      return refusal({ errorHttpStatusCode: this.errorHttpStatusCode }, messages)
    }
  }

  protected toValidate({ type, metatype }: Argument): boolean {
    return (type !== "custom" || !!this.given.validateCustomDecorators) && ["class", "unread"].includes(kindOf(metatype))
  }

  protected transformPrimitive(value: unknown, argument: Argument) {
    const { type, metatype, data } = argument
    if (!data || (type !== "param" && type !== "query")) return value
    const convert = CONVERTERS[kindOf(metatype)]
    if (!convert) return value
    // Such a pipe makes the same of the text, and says more of it.
    if (kindOf(metatype) !== "Boolean" && surely(argument.lastPipe instanceof Parsing)) return value
    // Any text is taken, and one that is no number becomes `NaN`.
    if (kindOf(metatype) === "Number") noteEnforced(argument, z.union([z.number(), z.string()]))
    const isThere = type === "param" && surely(typeof value === "string")
    return isThere || value !== undefined ? convert(value) : undefined
  }

  protected flattenValidationErrors(_errors: ValidationError[]): string[] {
    return some<string[]>()
  }
}

const CONVERTERS: Record<string, Callback | undefined> = {
  Boolean: (value) => value === "true",
  Number: (value) => Number(value),
  String: (value) => String(value),
}
