// Values that a schema should accept, and small changes to them that it may or may not.
import { follow, type Json } from "./document.ts"

const MAX_DEPTH = 5
/** Unlike `[[1]]`, JavaScript makes neither a number nor a date of it. */
const WRONG_TYPE = [[{}]]
const STRINGS: Record<string, string> = {
  email: "someone@example.com",
  "date-time": "2030-01-01T00:00:00.000Z",
  date: "2030-01-01",
  uri: "http://localhost/a",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
}

/** One alternative of a schema, with `allOf` folded in. */
export function plain(schema: Json): Json {
  const { allOf = [], anyOf, oneOf, ...own } = follow(schema) ?? {}
  const parts: Json[] = [own, ...[...allOf, ...(anyOf ?? oneOf ?? []).slice(0, 1)].map(plain)]
  return {
    ...Object.assign({}, ...parts),
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: parts.flatMap((part) => part.required ?? []),
  }
}

/** The smallest value of a schema: an object has only its required fields. */
export function sample(source: Json, depth = 0): Json {
  const schema = plain(source)
  if ("const" in schema) return schema.const
  if (schema.enum) return schema.enum[0]
  switch ([schema.type].flat()[0] ?? (schema.required.length ? "object" : "string")) {
    case "object":
      return Object.fromEntries(schema.required.map((name: string) => [name, sample(schema.properties[name], depth + 1)]))
    case "array":
      return depth > MAX_DEPTH ? [] : Array.from({ length: schema.minItems || 1 }, () => sample(schema.items, depth + 1))
    case "integer":
    case "number":
      return schema.minimum > 1 ? schema.minimum : (schema.exclusiveMinimum ?? 0) + 1
    case "boolean":
      return true
    case "null":
      return null
    default: {
      const prefix: string = /^\^(\w+)/.exec(schema.pattern ?? "")?.[1] ?? ""
      return STRINGS[schema.format] ?? `${prefix}ab`.padEnd(schema.minLength ?? 0, "c")
    }
  }
}

/** Values on and just past the limits that a schema states. */
export function edges(source: Json): Json[] {
  const { minimum, maximum, exclusiveMinimum, minLength, maxLength, minItems, type, ...schema } = plain(source)
  return [
    minimum === undefined ? [] : [minimum, minimum - 1],
    maximum === undefined ? [] : [maximum, maximum + 1],
    exclusiveMinimum ?? [],
    type === "integer" ? 1.5 : [],
    minLength ? "a".repeat(minLength - 1) : [],
    maxLength ? ["a".repeat(maxLength), "a".repeat(maxLength + 1)] : [],
    minItems ? [[]] : [],
    schema.enum || schema.pattern || schema.format === "email" ? "Not Listed" : [],
  ].flat()
}

/** The smallest body, then bodies that differ from it in one field. */
export function bodies(source: Json): Json[] {
  const base = sample(source)
  const changed = Object.entries<Json>(plain(source).properties).flatMap(([name, field]) =>
    [undefined, null, sample(field), WRONG_TYPE, ...edges(field)].map((value) => ({ ...base, [name]: value }))
  )
  const texts = [base, { ...base, not_a_field: 1 }, ...changed].map((body) => JSON.stringify(body))
  return [...new Set(texts)].map((text) => JSON.parse(text))
}
