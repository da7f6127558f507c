// Usage: node routing.cjs PROJECT
// Prints, for each route of the project that answers, its login and the fields of its validators.

const path = require("node:path")
const { project, served, finish } = require("./medusa.cjs")

const summary = ([name, { login, bodies }]) => [name, [login, bodies.flatMap((body) => Object.keys(body.shape))]]

served([path.join(project, "src/api")]).then((all) => finish(Object.fromEntries(Object.entries(all).map(summary))))
