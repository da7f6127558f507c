// Requests on and just past the limits of an operation, each with our verdict on it.
import { follow, type Json, type Operation, violations } from "./document.ts"
import { bodies, edges, plain, sample } from "./samples.ts"

interface Trial {
  query: string
  body?: Json
  weAccept: boolean
}

/** Tells by its `x-evidence` whether a schema is put to the test. */
type Choice = (evidence: string) => boolean
const isEnforced: Choice = (evidence) => evidence === "enforced"

export const queryParameters = ({ node }: Operation): Json[] => (node.parameters ?? []).map(follow).filter((it: Json) => it.in === "query")

export function bodyTrials({ node }: Operation, isChosen = isEnforced): Trial[] {
  const schema = follow(node.requestBody)?.content["application/json"]?.schema
  if (!schema || !isChosen(node.requestBody["x-evidence"])) return []
  return bodies(schema).map((body) => ({ query: "", body, weAccept: !violations(schema, body).length }))
}

export function queryTrials(operation: Operation, isChosen = isEnforced): Trial[] {
  const parameters = queryParameters(operation).filter((it) => isChosen(it["x-evidence"]))
  if (operation.method !== "GET" || !parameters.length) return []
  const base = Object.fromEntries(parameters.filter((it) => it.required).map((it) => [it.name, sample(it.schema)]))
  const trial = (values: Json, weAccept: boolean): Trial => ({ query: `?${new URLSearchParams(values)}`, weAccept })
  // A parameter that `x-nested-query` spells out takes more than its own schema says.
  const isWhole = (it: Json) => !operation.node["x-nested-query"]?.properties[it.name.split("[")[0]]
  // Paging is an integer for clients, though the server takes a fraction.
  const isPartOfAPage = (it: Json, value: Json) => ["limit", "offset"].includes(it.name) && value % 1 > 0
  const isScalar = (it: Json) => !["object", "array"].includes(plain(it.schema).type) && !["fields", "order"].includes(it.name) && isWhole(it)
  return [
    trial(base, true),
    trial({ ...base, not_a_parameter: "1" }, !operation.node["x-strict-query"]),
    ...Object.keys(base).map((name) => trial(Object.entries(base).filter(([other]) => other !== name), false)),
    ...parameters.filter((it) => !isWhole(it)).map((it) => trial({ ...base, [it.name]: sample(plain(it.schema).items ?? it.schema) }, true)),
    ...parameters.filter(isScalar).flatMap((it) =>
      [sample(it.schema), ...edges(it.schema)].filter((value) => !isPartOfAPage(it, value)).map((value) => trial({ ...base, [it.name]: value }, !violations(it.schema, value).length))
    ),
  ]
}
