// Usage: node classes.cjs PROJECT
// Prints whether the real ValidationPipe takes each value in PROJECT/trials.json.

require("reflect-metadata")
const path = require("node:path")
const ts = require("typescript")

const { head, trials } = require(path.resolve(process.argv[2], "trials.json"))
const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2021, experimentalDecorators: true, emitDecoratorMetadata: true }

async function verdicts({ code, values }) {
  const exports = {}
  new Function("require", "exports", ts.transpileModule(head + code, { compilerOptions }).outputText)(require, exports)
  const takes = (value) => exports.pipe.transform(value, { type: "body", metatype: exports.Dto }).then(() => true, () => false)
  return Promise.all(values.map(takes))
}

Promise.all(trials.map(verdicts)).then((all) => console.log(JSON.stringify(all)))
