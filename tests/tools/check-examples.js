// Usage: node check-examples.js DOCUMENT < EXAMPLES
// Holds what the `examples` step of browse.js saw against the schemas of an OpenAPI 3.1 document.
// Prints how many examples it checked, and their faults.

import { readFileSync } from "node:fs"
import { json } from "node:stream/consumers"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"

const document = JSON.parse(readFileSync(process.argv[2], "utf8"))
const ajv = new Ajv2020({ strict: false, inlineRefs: false, logger: false, code: { optimize: false } })
addFormats(ajv)
ajv.addSchema({ components: document.components }, "document")

const target = (reference) =>
  reference
    .split("/")
    .slice(1)
    .reduce((parent, key) => parent[key], document)
const follow = (part) => (part?.$ref ? follow(target(part.$ref)) : part)
const validators = new Map()
const seen = { checked: 0, faults: [] }

function check(name, holder, text) {
  const schema = follow(holder)?.content?.["application/json"]?.schema
  if (!schema) return
  const source = JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"document#')
  if (!validators.has(source)) validators.set(source, ajv.compile(JSON.parse(source)))
  const validate = validators.get(source)
  seen.checked++
  if (text === "{body}") seen.faults.push(`${name}: no body was made up`)
  else if (!validate(JSON.parse(text))) seen.faults.push(`${name}: ${ajv.errorsText(validate.errors)}`)
}

for (const { method, path, tabs } of await json(process.stdin)) {
  const operation = document.paths[path][method.toLowerCase()]
  for (const [label, text] of Object.entries(tabs)) {
    const [kind] = label.split(":")
    const body = kind === "curl" && /^ {2}-d '(.*)'$/ms.exec(text)?.[1].replaceAll("'\\''", "'")
    if (body) check(`${method} ${path}`, operation.requestBody, body)
    else check(`${method} ${path} ${label}`, operation.responses?.[kind], text)
  }
}
console.log(JSON.stringify(seen))
