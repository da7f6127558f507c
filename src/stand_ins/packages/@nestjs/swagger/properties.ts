import type { Options } from "oas-extract"
import { HINTS } from "oas-extract/class-schemas"
import { noting } from "oas-extract/notes"

export const ApiProperty = (options: Options = {}) => (target: Options, field: string) => {
  noting(HINTS, { options })(target, field)
  // The evaluator reads this where it describes an instance in a reply.
  if (options.description) Reflect.defineMetadata("~description", options.description, target, field)
}

export const ApiPropertyOptional = ApiProperty
export const ApiResponseProperty = ApiProperty
// The server still takes and sends the field.
export const ApiHideProperty = () => () => {}
