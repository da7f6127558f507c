// Usage: node enforced.cjs PROJECT
// Prints what core, the plugins and the project enforce, as OpenAPI. Feature flags are on.

const fs = require("node:fs")
const path = require("node:path")
const { project, fromProject, distOf, utils, served, finish } = require("./medusa.cjs")

const { z } = fromProject("@medusajs/framework/zod")
const schemas = {}

// Zod's own converter calls a preprocessed optional field required, so try leaving each field out.
function askWhatIsRequired({ zodSchema, jsonSchema }) {
  if (zodSchema._zod.def.type !== "object") return
  jsonSchema.required = Object.keys(zodSchema.shape).filter((name) => {
    try {
      z.object({ [name]: zodSchema.shape[name] }).parse({})
      return false
    } catch {
      return true
    }
  })
}

function jsonSchemaOf(schema) {
  const name = `S${Object.keys(schemas).length}`
  const options = { io: "input", unrepresentable: "any", override: askWhatIsRequired }
  const text = JSON.stringify(z.toJSONSchema(schema.strict?.() ?? schema, options))
  return (schemas[name] = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`)))
}

function flatten(schema) {
  const all = (schema.allOf ?? []).map(flatten)
  const any = (schema.anyOf ?? schema.oneOf ?? []).map(flatten)
  return {
    properties: Object.assign({}, ...[schema, ...all, ...any].map((part) => part.properties)),
    required: [schema, ...all].flatMap((part) => part.required ?? []),
  }
}

function operationOf({ bodies, queries, login }) {
  const { properties, required } = flatten({ allOf: queries.map(jsonSchemaOf) })
  const parameter = ([name, schema]) => ({ name, in: "query", required: required.includes(name), schema })
  return {
    security: login ? [{ login: [] }] : [],
    parameters: Object.entries(properties).map(parameter),
    requestBody: { content: { "application/json": { schema: { allOf: bodies.map(jsonSchemaOf) } } } },
  }
}

async function main() {
  const file = path.join(project, "medusa-config.ts")
  const config = fs.existsSync(file) ? require(file) : utils.defineConfig({})
  const plugins = await utils.getResolvedPlugins(project, config.default ?? config, true)
  const layers = [distOf("@medusajs/medusa"), ...plugins.map((plugin) => plugin.resolve)]
  const paths = {}
  for (const [name, seen] of Object.entries(await served(layers.map((layer) => path.join(layer, "api"))))) {
    const [method, url] = name.split(" ")
    paths[url] = { ...paths[url], [method.toLowerCase()]: operationOf(seen) }
  }
  return { paths, components: { schemas } }
}

main().then(finish)
