// What the rules that Joi's methods have gathered take and give.
import { apart, isEmpty, isKnown, type Options, type Schema, some, z } from "oas-extract"
import { anything, either, has, limited, mapValues, optionsIn } from "oas-extract/validators"

export type Rules = Options

export const blank = (type: string): Rules => ({ type, checks: [], allowed: [], branches: [], items: [], changes: [], prefs: {} })

export function joined(base: Rules, added: Rules): Rules {
  if (!isKnown(base) || !isKnown(added)) return { ...blank("any"), isUnread: true, unread: some() }
  const both = (name: string) => [...base[name], ...added[name]]
  const keys = added.keys && mapValues(added.keys, (it: Rules, key: string) => (base.keys?.[key] ? joined(base.keys[key], it) : it))
  return {
    ...base,
    ...added,
    type: added.type === "any" ? base.type : added.type,
    // A later limit replaces an earlier one of its kind.
    checks: [...base.checks.filter((it: Options) => !has(added.checks, (other: Options) => other.name === it.name)), ...added.checks],
    allowed: added.overrides ? added.allowed : both("allowed"),
    branches: both("branches"),
    items: both("items"),
    changes: both("changes"),
    prefs: { ...base.prefs, ...added.prefs },
    keys: keys ? { ...base.keys, ...keys } : base.keys,
  }
}

function object(rules: Rules, prefs: Options): Schema {
  if (!rules.keys) return z.looseObject({})
  const { stripUnknown } = prefs
  const strips = rules.unknown === undefined && (stripUnknown === true || optionsIn(stripUnknown).objects)
  const build = (keys: Options) => {
    const shape = mapValues(keys, (it: Rules) => schemaOf(it, prefs))
    if (rules.hasPatterns) return z.looseObject(shape)
    if (strips) return z.object(shape)
    return (rules.unknown ?? prefs.allowUnknown) ? z.looseObject(shape) : z.strictObject(shape)
  }
  const peers: string[] = rules.peers ?? []
  const isPlain = (it?: Rules) => it && it.fallback === undefined && !it.empty && !it.presence && !it.isStripped && isEmpty(it.branches)
  if (isEmpty(peers) || has(peers, (it) => !isPlain(rules.keys[it]))) return build(rules.keys)
  const only = (chosen: string) => (it: Rules, key: string) => (has(peers, (name) => name === key) ? { ...it, presence: key === chosen ? "required" : "forbidden" } : it)
  return either(peers.map((chosen) => build(mapValues(rules.keys, only(chosen)))))
}

function bare(rules: Rules, prefs: Options): Schema {
  const converts = prefs.convert !== false
  const converted = (it: Schema) => (converts ? it.converts() : it)
  const present = (it: Rules) => schemaOf({ ...it, presence: "required" }, prefs)
  const isOpen = isEmpty(rules.items) || has(rules.items, (it: Rules) => it.presence === "forbidden")
  switch (rules.type) {
    case "string": {
      const text = rules.rewrites ? converted(z.string().normalize()) : z.string()
      return has(rules.checks, (it: Options) => it.name === "min" && it.value === 0) ? text : text.min(1)
    }
    case "number":
      return converted(z.number())
    case "boolean":
      return converted(z.boolean())
    case "date":
      return converts ? z.coerce.date() : z.date()
    case "array":
      return z.array(isOpen || optionsIn(prefs.stripUnknown).arrays ? z.any() : either(rules.items.map(present)))
    case "alternatives":
      return isOpen ? anything() : either(rules.items.map(present))
    case "object":
      return object(rules, prefs)
    default:
      return anything()
  }
}

const helpers = { error: () => z.NEVER, message: () => z.NEVER, original: some(), state: some(), prefs: some(), schema: some() }

function values(rules: Rules, prefs: Options): Schema {
  const listed = rules.empty ? [...rules.allowed, ...rules.empty] : rules.allowed
  if (rules.isOnly && !rules.hasUnlisted) {
    const isConverted = rules.ignoresCase || (prefs.convert !== false && (rules.rewrites || rules.type === "number" || rules.type === "boolean"))
    return isConverted ? z.enum(listed).converts() : z.enum(listed)
  }
  // A valid value is held to no limit.
  const checks = rules.hasUnlisted ? [] : rules.checks.map(({ name, value }: Options) => [name, value])
  const changes = rules.changes.map((change: Options) => ["transform", (value: unknown) => change(value, helpers)])
  const own = limited(bare(rules, prefs), [...checks, ...changes])
  return isEmpty(listed) ? own : z.union([own, z.enum(listed)])
}

export function schemaOf(rules: Rules, outer: Options): Schema {
  if (!isKnown(rules)) return some()
  if (rules.isUnread) return rules.unread
  if (!isEmpty(rules.branches)) {
    const [first, ...branches] = rules.branches
    return either(first.map((it: Rules) => schemaOf(joined({ ...rules, branches }, it), outer)))
  }
  const prefs = { ...outer, ...rules.prefs }
  const presence = rules.presence ?? prefs.presence
  let schema = presence === "forbidden" ? z.enum(rules.empty ?? []) : values(rules, prefs)
  if (rules.description) schema = schema.describe(rules.description)
  if (presence !== "required") schema = rules.fallback === undefined || prefs.noDefaults ? schema.optional() : schema.default(rules.fallback)
  return rules.isStripped ? schema.transform(() => undefined) : schema
}

/** As `schemaOf`, for a whole body or query, which is taken to be there. */
export const wholeOf = (rules: Rules, prefs: Options = {}): Schema => apart(() => schemaOf(rules.type === "object" ? { ...rules, presence: "required" } : rules, prefs))
