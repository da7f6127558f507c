// Usage: node zod.cjs PROJECT
// Prints whether the project's zod takes each value in PROJECT/trials.json, made strict as by Medusa.
// A schema that is faulty in itself, such as one that picks a key that it lacks, gets null.

const { createRequire } = require("node:module")
const path = require("node:path")

const fromProject = createRequire(path.resolve(process.argv[2], "package.json"))
const { z } = fromProject("zod")

async function verdicts({ code, values }) {
  try {
    const schema = new Function("z", `return ${code}`)(z)
    const strict = "strict" in schema ? schema.strict() : schema
    const results = await Promise.all(values.map((value) => strict.safeParseAsync(value)))
    return results.map((result) => result.success)
  } catch {
    return null
  }
}

Promise.all(fromProject("./trials.json").map(verdicts)).then((all) => console.log(JSON.stringify(all)))
