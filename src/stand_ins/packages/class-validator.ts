import { type Callback, kindOf, maybe, type Options, originOf, passes, some, unread } from "oas-extract"
import { type Rule, RULES } from "oas-extract/class-rules"
import { checksOf, faults, ValidationError } from "oas-extract/class-schemas"
import { addNotes, noting } from "oas-extract/notes"
import { type Limit, optionsIn } from "oas-extract/validators"

export { ValidationError }

const rule = (own: Rule, options: Options = {}) => noting(RULES, { role: "check", isNeeded: !!own.type, ...own, options })

/** A decorator that takes so many arguments before its options. */
const decorator = (count: number, make: Callback) => (...args: unknown[]) => rule(make(...args), args[count])
const fixed = (count: number, own: Rule) => decorator(count, () => own)
const limit = (type: string, name: string) => decorator(1, (value) => ({ type, limits: [[name, value]] }))
const text = (...limits: Limit[]) => ({ type: "string", limits })
/** Texts that no format of JSON Schema stands for, by the count of their arguments. */
const [text0, text1, text2] = [0, 1, 2].map((count) => fixed(count, text()))

export const IsOptional = fixed(0, { role: "condition", skipsOnlyMissing: true, holds: (_: unknown, value: unknown) => value !== null && value !== undefined })
export const ValidateIf = decorator(1, (holds) => ({ role: "condition", holds }))
export const ValidateNested = fixed(0, { role: "nested" })
export const Allow = fixed(0, { role: "allow" })
export const IsDefined = fixed(0, { role: "defined" })

export const IsNotEmpty = fixed(0, { isNeeded: true, refusesEmpty: true })
export const IsEmpty = fixed(0, { choices: ["", null, undefined] })
export const Equals = decorator(1, (value) => ({ choices: [value] }))
export const IsIn = decorator(1, (choices) => ({ choices }))
// A numeric enum also holds its names, and the check takes those too.
export const IsEnum = decorator(1, (all) => ({
  isNeeded: true,
  choices: Object.entries(all).flatMap(([name, value]) => (typeof value === "number" ? [value, name] : [value])),
}))
export const NotEquals = fixed(1, {})
export const IsNotIn = fixed(1, {})
export const IsInstance = fixed(1, { isNeeded: true })

export const IsBoolean = fixed(0, { type: "boolean" })
export const IsObject = fixed(0, { type: "object" })
export const IsNotEmptyObject = fixed(1, { type: "object" })
export const IsDate = fixed(0, { type: "date" })
export const MinDate = fixed(1, { type: "date" })
export const MaxDate = MinDate
export const IsLatitude = fixed(0, { type: "coordinate" })
export const IsLongitude = IsLatitude

export const IsNumber = fixed(1, { type: "number" })
export const IsInt = fixed(0, { type: "number", limits: [["int"]] })
export const IsPositive = fixed(0, { type: "number", limits: [["positive"]] })
export const IsNegative = fixed(0, { type: "number", limits: [["negative"]] })
export const Min = limit("number", "min")
export const Max = limit("number", "max")
export const IsDivisibleBy = decorator(1, (step) => ({ type: "number", limits: Number.isInteger(step) ? [["multipleOf", step]] : [] }))

export const IsArray = fixed(0, { type: "list" })
export const ArrayNotEmpty = fixed(0, { type: "list", limits: [["min", 1]] })
export const ArrayMinSize = limit("list", "min")
export const ArrayMaxSize = limit("list", "max")
export const ArrayContains = fixed(1, { type: "list" })
export const ArrayNotContains = ArrayContains
export const ArrayUnique = (first?: Options, second?: Options) => rule({ type: "list" }, typeof first === "function" ? second : first)

export const MinLength = limit("string", "min")
export const MaxLength = limit("string", "max")
export const Length = decorator(2, (min, max) => text(["min", min], ["max", max]))
export const Contains = limit("string", "includes")
export const Matches = (pattern: RegExp | string, second?: Options, third?: Options) =>
  rule(typeof pattern === "string" ? text(["pattern", typeof second === "string" ? undefined : pattern]) : text(["regex", pattern]), third ?? optionsIn(second))
// Options let it take a display name, or a host with no dot.
export const IsEmail = decorator(1, (options) => ({ type: "string", format: Object.keys(options ?? {}).length > 0 ? undefined : "email" }))
export const IsUUID = fixed(1, { type: "string", format: "uuid" })
export const IsBooleanString = fixed(0, { type: "string", choices: ["true", "false", "1", "0"] })
export const IsMongoId = fixed(0, text(["length", 24]))
export const IsMACAddress = (first?: Options, second?: Options) => rule(text(), second ?? first)

export {
  text0 as IsString, text0 as IsAscii, text0 as IsBase32, text0 as IsBase58, text0 as IsBIC, text0 as IsBtcAddress, text0 as IsCreditCard,
  text0 as IsDataURI, text0 as IsEAN, text0 as IsEthereumAddress, text0 as IsFirebasePushId, text0 as IsFullWidth, text0 as IsHalfWidth,
  text0 as IsHexadecimal, text0 as IsHexColor, text0 as IsHSL, text0 as IsISIN, text0 as IsISO31661Alpha2, text0 as IsISO31661Alpha3,
  text0 as IsISO31661Numeric, text0 as IsISO4217CurrencyCode, text0 as IsISO6391, text0 as IsISRC, text0 as IsJSON, text0 as IsJWT,
  text0 as IsLatLong, text0 as IsLocale, text0 as IsLowercase, text0 as IsMagnetURI, text0 as IsMilitaryTime, text0 as IsMimeType,
  text0 as IsMultibyte, text0 as IsOctal, text0 as IsPort, text0 as IsRFC3339, text0 as IsSemVer, text0 as IsSurrogatePair, text0 as IsTimeZone, text0 as IsUppercase,
  text0 as IsVariableWidth,
}
export {
  text1 as IsAlpha, text1 as IsAlphanumeric, text1 as IsCurrency, text1 as IsDateString, text1 as IsDecimal, text1 as IsFQDN, text1 as IsHash,
  text1 as IsIdentityCard, text1 as IsIP, text1 as IsISBN, text1 as IsISO8601, text1 as IsISSN, text1 as IsNumberString, text1 as IsPassportNumber,
  text1 as IsPhoneNumber, text1 as IsPostalCode, text1 as IsRgbColor, text1 as IsStrongPassword, text1 as IsTaxId, text1 as IsUrl,
  text1 as NotContains,
}
export {
  text2 as IsByteLength, text2 as IsMobilePhone,
}
// These have gained a first argument, so their options may be in either place.
export { IsMACAddress as IsBase64, IsMACAddress as IsIBAN }

export const ValidateBy = fixed(1, {})
export const Validate = (_validator: unknown, second?: Options, third?: Options) => rule({}, Array.isArray(second) ? third : second)
export const ValidatorConstraint = () => () => {}
export const useContainer = () => {}
export const buildMessage = () => () => some<string>()

export function registerDecorator({ target, propertyName, options = {} }: Options) {
  addNotes(RULES, target, [{ role: "check", field: propertyName, options }])
}

export const isString = (value: unknown) => typeof value === "string"
export const isBoolean = (value: unknown) => typeof value === "boolean"
export const isArray = (value: unknown) => Array.isArray(value)
export const isDefined = (value: unknown) => value !== undefined && value !== null
export const isEmpty = (value: unknown) => !isDefined(value) || value === ""
export const isNotEmpty = (value: unknown) => !isEmpty(value)
const isSomeText = (value: unknown) => typeof value === "string" && maybe()
export { isSomeText as isUUID, isSomeText as isEmail, isSomeText as isURL, isSomeText as isJSON, isSomeText as isISO8601, isSomeText as isDateString }

export function validateSync(instance: Options, options: Options = {}): ValidationError[] {
  const origin = originOf(instance)
  if (kindOf(origin.type) !== "class") return unread(instance)
  const { input, unlisted } = checksOf(origin.type, options, origin.options)
  const isValid = passes(input, origin.data)
  if (options.whitelist) for (const name of unlisted) delete instance[name]
  return isValid ? [] : faults()
}

export const validate = async (instance: unknown, options?: Options) => validateSync(instance, options)

export async function validateOrReject(instance: unknown, options?: Options) {
  const errors = validateSync(instance, options)
  if (errors.length > 0) throw errors
}
