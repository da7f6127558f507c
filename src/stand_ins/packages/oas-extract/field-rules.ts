// The schema that the chains of express-validator add up to. Each speaks of one dotted path.
import { isEmpty, isKnown, type Options, type Schema, some, something, z } from "oas-extract"
import { anything, has, type Limit, limited, tail } from "oas-extract/validators"

export type Field = Options

const FALSY = [null, "", 0, false]

const stepsOf = (path: string): string[] => path.split(".").filter((it) => it !== "")

/** Whether its path names its fields plainly, with no index and no `**`. */
export const isMatched = (field: Field): boolean => isKnown(field.path) && !/\[|\*\*|(^|\.)\d+(\.|$)/.test(field.path)

function text(field: Field): Schema {
  const { min, max } = field.lengths ?? {}
  const limits: Limit[] = [["min", field.isFilled ? 1 : undefined], ["min", min], ["max", max], ["regex", field.pattern]]
  return limited(z.string(), [...limits, ...field.formats.map((name: string) => [name])])
}

/** Most rules see a value as text, so they also take it in other forms, and leave it so. */
function own(field: Field): Schema {
  const bounded = (schema: Schema) => limited(schema, field.limits)
  switch (field.type ?? ((field.isFilled && field.isRewritten) || field.lengths || field.pattern ? "text" : "any")) {
    case "string":
      return field.isRewritten ? text(field).converts() : text(field)
    case "text":
      return text(field).converts()
    case "integer":
      return bounded(z.int()).converts()
    case "number":
      return bounded(z.number()).converts()
    // A code or a telephone number is sent as text, and may start with a zero.
    case "digits":
      return field.places.includes("body") ? z.union([z.number(), text({ ...field, pattern: field.digits })]).converts() : z.number().converts()
    case "boolean":
      return z.boolean().converts()
    case "choice":
      return z.enum(field.choices).converts()
    case "array":
      return bounded(z.array(z.any()))
    case "object":
      return z.looseObject({})
    default:
      return anything()
  }
}

/** What may have passed a rule that sees only the text of a value, or of each item of a list. */
const asSent = (type?: string) => (["integer", "number", "digits"].includes(type ?? "") ? some<number | string | unknown[]>() : type ? something() : some())

/** `fields` are those at or below one path, each with the `steps` that are left of its own. */
function nodeOf(fields: Field[], isMatchedOnly: boolean, isWhole = false): { schema: Schema; isNeeded: boolean } {
  const [here, below] = [fields.filter((it) => isEmpty(it.steps)), fields.filter((it) => !isEmpty(it.steps))]
  const inner = (step: string) => nodeOf(below.filter((it) => it.steps[0] === step).map((it) => ({ ...it, steps: tail(it.steps) })), isMatchedOnly)
  // Each chain must pass, so any one of them is true by itself. A later one may see a changed value.
  const field = here[0]
  let isNeeded = !!field?.isNeeded && !field.skips
  let schema: Schema
  const named = below.filter((it) => it.steps[0] !== "*")
  // A wildcard at the top, or beside names, goes through the keys of an object.
  if (has(below, (it) => it.steps[0] === "*") && (field?.type === "array" || (!isWhole && isEmpty(named) && field?.type !== "object"))) {
    const list = z.array(inner("*").schema)
    // A wildcard also goes through the values of an object, and finds nothing in any other value.
    schema = field?.type === "array" ? limited(list, field.limits) : list.converts()
  } else if (!isEmpty(named)) {
    const steps = Object.keys(Object.fromEntries(named.map((it) => [it.steps[0], true])))
    const entries = steps.map((step) => ({ step, ...inner(step) }))
    const shape = Object.fromEntries(entries.map((it) => [it.step, it.isNeeded ? it.schema : it.schema.optional()]))
    const object = isMatchedOnly && !field && named.length === below.length ? z.object(shape) : z.looseObject(shape)
    const needsInner = has(entries, (it) => it.isNeeded)
    isNeeded ||= needsInner
    schema = needsInner || isWhole || field?.type === "object" ? object : z.union([object, anything()])
  } else {
    schema = field ? own(field) : z.looseObject({})
    const changes = here.filter((it) => it.gives)
    if (!isEmpty(changes)) schema = schema.transform(here.length === 1 ? field.gives : some)
    else if (field && !["string", "array", "object"].includes(field.type ?? "")) schema = schema.transform(() => asSent(field.type))
  }
  if (field?.skips === "null") schema = schema.nullable()
  if (field?.skips === "falsy") schema = z.union([schema, z.enum(FALSY)])
  return { schema, isNeeded }
}

/** With `isMatchedOnly`, it gives out only the fields that have a chain. */
export function partOf(all: Field[], place: string, isMatchedOnly = false): Schema {
  const fields = all.filter((it) => it.places.includes(place) && isMatched(it))
  // A chain with several places is content with a value in any of them.
  const placed = fields.map((it) => ({ ...it, steps: stepsOf(it.path), isNeeded: it.isNeeded && it.places.length === 1 }))
  const shown = placed.filter((it) => it.places.length === 1 || place === "body")
  return isMatchedOnly && isEmpty(shown) ? z.object({}) : nodeOf(shown, isMatchedOnly, true).schema
}
