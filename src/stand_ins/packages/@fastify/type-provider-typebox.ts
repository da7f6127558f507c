import { harmless, type Options, unread } from "oas-extract"
import { jsonRules, type Route } from "oas-extract/fastify-schemas"

export { Type } from "@sinclair/typebox"
export const registerAjvFormats = harmless

// It converts all but the body, and neither fills in nor removes anything.
const rulesOf = (schema: Options, part: string, route: Route) => jsonRules(schema, part, route, { coerceTypes: part !== "body" && "array" })
export const TypeBoxValidatorCompiler = Object.assign(() => unread, { rulesOf })
