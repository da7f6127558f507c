import { refusal } from "@nestjs/common/exceptions"
import { type Argument, noteEnforced } from "@nestjs/common/pipes"
import { kindOf, type Options, some } from "oas-extract"

export class StandardSchemaValidationPipe {
  private readonly given: Options

  constructor(options?: Options) {
    this.given = options ?? {}
  }

  transform(value: unknown, argument: Argument) {
    const { transform = true, validateCustomDecorators, exceptionFactory, errorHttpStatusCode } = this.given
    if (kindOf(argument.schema) === "none" || (argument.type === "custom" && !validateCustomDecorators)) return value
    noteEnforced(argument, argument.schema)
    try {
      const data = argument.schema.parse(value)
      return transform ? data : value
    } catch {
      throw exceptionFactory ? exceptionFactory(some<{ message: string; path?: unknown[] }[]>()) : refusal({ errorHttpStatusCode }, some<string[]>())
    }
  }
}
