// Node runs the generated files as they are, so their imports must name them in full.
export default { input: "./generated/openapi.json", output: { path: "generated/hey-api", module: { extension: ".ts" } } }
