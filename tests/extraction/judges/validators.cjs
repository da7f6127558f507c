// Usage: node validators.cjs PROJECT
// Prints whether the real library takes each value in PROJECT/trials.json.
// A schema that is faulty in itself, such as one that both requires and forbids, gets null.

const path = require("node:path")

const libraries = { Joi: require("joi"), v: require("valibot"), yup: require("yup") }
const { check, trials } = require(path.resolve(process.argv[2], "trials.json"))

function verdicts({ code, values }) {
  try {
    const takes = new Function(...Object.keys(libraries), `const schema = ${code}; return (value) => ${check}`)(...Object.values(libraries))
    return values.map((value) => takes(value))
  } catch {
    return null
  }
}

console.log(JSON.stringify(trials.map(verdicts)))
