// The pipes that check one value.
import { type Callback, type Class, maybe, type Options, passes, type Schema, some, z } from "oas-extract"
import { refusal } from "@nestjs/common/exceptions"

/** What a pipe is told of its value. `enforce` is there where every request passes the pipe with that value as it came. */
export type Argument = { type: string; metatype?: Class; data?: string; schema?: Schema; lastPipe?: unknown; enforce?: Callback }

/** One field of a body or a query is described by how it is used, beside those that other code reads. */
export function noteEnforced(argument: Argument | undefined, schema: Schema) {
  if (!argument?.enforce) return
  if (!argument.data) argument.enforce(schema)
  else if (argument.type === "param") argument.enforce(z.object({ [argument.data]: schema }))
}

export class Parsing {
  constructor(
    private readonly schema: Schema,
    private readonly options: Options,
  ) {}

  transform(value: unknown, argument?: Argument) {
    const { schema, options } = this
    noteEnforced(argument, schema)
    if (!passes(options?.optional ? schema.optional() : schema, value)) throw refusal(options, some<string>())
    return options?.optional && maybe() ? undefined : schema._output
  }
}

export class ParseIntPipe extends Parsing {
  constructor(options?: Options) {
    super(z.number().int().converts(), options)
  }
}

export class ParseFloatPipe extends Parsing {
  constructor(options?: Options) {
    super(z.number().converts(), options)
  }
}

export class ParseBoolPipe extends Parsing {
  constructor(options?: Options) {
    super(z.boolean().converts(), options)
  }
}

export class ParseUUIDPipe extends Parsing {
  constructor(options?: Options) {
    super(z.guid(), options)
  }
}

export class ParseEnumPipe extends Parsing {
  constructor(values: unknown, options?: Options) {
    super(z.enum(values), options)
  }
}

/** It takes a list, or a text with commas. */
export class ParseArrayPipe {
  constructor(private readonly options?: Options) {}

  transform(value: unknown) {
    if (!value && this.options?.optional) return value
    if (!value || maybe()) throw refusal(this.options, some<string | string[]>())
    return some<unknown[]>()
  }
}

export class DefaultValuePipe {
  constructor(private readonly fallback: unknown) {}

  transform(value: unknown = this.fallback) {
    return value
  }
}

export class ParseFilePipe {
  constructor(private readonly options?: Options) {}

  transform(value: unknown) {
    if ((!value && this.options?.fileIsRequired !== false) || maybe()) throw refusal(this.options, some<string>())
    return value
  }
}

export class ParseFilePipeBuilder {
  addMaxSizeValidator() {
    return this
  }

  addFileTypeValidator() {
    return this
  }

  addValidator() {
    return this
  }

  build(options?: Options) {
    return new ParseFilePipe(options)
  }
}
