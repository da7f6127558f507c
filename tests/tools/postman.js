// Usage: node postman.js DOCUMENT
// Imports a document as Postman does, and prints how many requests the collection has.

import { readFileSync } from "node:fs"
import converter from "openapi-to-postmanv2"

const count = (item) => (item.request ? 1 : item.item.reduce((sum, child) => sum + count(child), 0))

converter.convertV2({ type: "string", data: readFileSync(process.argv[2], "utf8") }, {}, (error, result) => {
  if (error || !result.result) {
    throw error ?? new Error(result.reason)
  }
  console.log(count(result.output[0].data))
})
