// The decorators of a method's parameters, and how each value is converted and checked.
import { type Class, kindOf, maybe, type Options, passes, some, unread, z } from "oas-extract"
import { checksOf, faults } from "oas-extract/class-schemas"
import { addNotes, type Note } from "oas-extract/notes"
import { optionsIn } from "oas-extract/validators"
import { BadRequestError, UnauthorizedError } from "routing-controllers/errors"

export const NOTES = "routing-controllers"

const parameter = (own: Note, options: Options = {}) => (target: Options, field: string, position: number) => {
  addNotes(NOTES, target.constructor, [{ kind: "parameter", field, position, options, ...own }])
}
const whole = (part: string) => (options?: Options) => parameter({ part, read: ({ request }: Options) => request[part] }, options)
const member = (part: string) => (name: string, options?: Options) =>
  parameter({ part, name, read: ({ request }: Options) => request[part][part === "headers" ? name.toLowerCase() : name] }, options)

export const [Body, Params, QueryParams, HeaderParams, CookieParams] = ["body", "params", "query", "headers", "cookies"].map(whole)
export const [BodyParam, Param, QueryParam, HeaderParam, CookieParam] = ["body", "params", "query", "headers", "cookies"].map(member)
export const Req = () => parameter({ read: (action: Options) => action.request })
export const Res = () => parameter({ read: (action: Options) => action.response })
export const UploadedFile = (name: string, options?: Options) => parameter({ name, upload: "single", read: (action: Options) => action.request.file }, options)
export const UploadedFiles = (name: string, options?: Options) => parameter({ name, upload: "array", read: (action: Options) => action.request.files }, options)
export const CurrentUser = (options?: Options) => parameter({ isUser: true, read: (action: Options, app: Options) => app.currentUserChecker(action) }, options)
export const createParamDecorator = ({ value }: Options) => parameter({ read: (action: Options) => value(action) })

function checked(value: unknown, schema: Options, output: unknown = schema._output) {
  if (!passes(schema, value)) throw Object.assign(new BadRequestError(), { errors: faults() })
  return output
}

const FROM_TEXT: Options = { Number: z.number().converts(), Boolean: z.boolean().converts(), Date: z.coerce.date() }

const isRequired = ({ part, options }: Note, app: Options): boolean => options.required ?? (part !== "params" && app.defaults?.paramOptions?.required)

function converted(value: unknown, type: Class, note: Note, app: Options) {
  const { part, name, options } = note
  const kind = kindOf(type)
  if (options.isArray || options.parse || (kind === "Array" && part !== "body")) return unread(value)
  const scalar = name && part !== "body" && FROM_TEXT[kind]
  if (scalar) return checked(value, part === "params" || isRequired(note, app) ? scalar : scalar.optional())
  if (kind !== "class" || app.classTransformer === false || (name && part !== "body")) return value
  if (options.validate === false || (app.validation === false && !options.validate)) return value
  // The texts of a query are converted by their declared types first.
  const conversion = { ...(options.transform ?? app.plainToClassTransformOptions), ...(part === "body" ? {} : { enableImplicitConversion: true }) }
  const { input, output, canRefuse } = checksOf(type, { ...optionsIn(app.validation), ...optionsIn(options.validate) }, conversion)
  if (!canRefuse) return value
  return name ? checked(value, input.nullish(), maybe() ? output : some<undefined | null>()) : checked(value, input, output)
}

export async function argumentOf(note: Note, declared: Class, action: Options, app: Options) {
  const given = await note.read(action, app)
  if (isRequired(note, app)) {
    if (note.isUser && !given) throw new UnauthorizedError()
    if (note.name && (given === undefined || given === null || given === "")) throw new BadRequestError()
    // An empty object is refused too.
    if (note.part === "body" && !note.name && maybe()) throw new BadRequestError()
  }
  return note.part ? converted(given, note.options.type ?? declared, note, app) : given
}
