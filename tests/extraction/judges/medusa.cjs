// Loads folders of routes with Medusa's own loaders, and sends requests through its router with no
// database. Validators and logins only note that they ran. Other middlewares are passed over.

const fs = require("node:fs")
const { createRequire } = require("node:module")
const path = require("node:path")

const project = fs.realpathSync(process.argv[2])
const fromProject = createRequire(path.join(project, "package.json"))
const distOf = (name) => path.dirname(fromProject.resolve(name))
const http = (file) => require(path.join(distOf("@medusajs/framework"), "http", file))
const probe = (note) => Object.assign((req, _res, next) => (note(req), next()), { isProbe: true })

require.extensions[".ts"] = (module, fileName) => {
  const compilerOptions = { module: "commonjs", target: "es2022", esModuleInterop: true }
  const source = fs.readFileSync(fileName, "utf8")
  module._compile(fromProject("typescript").transpileModule(source, { compilerOptions, fileName }).outputText, fileName)
}

http("utils/validate-body").validateAndTransformBody = (schema) =>
  probe((req) => req.seen.bodies.push(typeof schema === "function" ? schema(req.additionalDataValidator) : schema))
http("utils/validate-query").validateAndTransformQuery = (schema) => probe((req) => req.seen.queries.push(schema))
http("middlewares/authenticate-middleware").authenticate = (_actors, _ways, options) =>
  probe((req) => (req.seen.login ||= !options?.allowUnauthenticated))
const { unlessPath } = http("utils/unless-path")
http("utils/unless-path").unlessPath = (pattern, inner) => Object.assign(unlessPath(pattern, inner), inner)
http("utils/wrap-handler").wrapHandler = (handler) => handler

const utils = fromProject("@medusajs/framework/utils")
const { ApiLoader } = http("router")

process.chdir(project)
utils.FeatureFlag.isFeatureEnabled = (flag) => flag !== "backend_hmr"
const projectConfig = { http: { adminCors: "", storeCors: "", authCors: "", jwtSecret: "x", cookieSecret: "x" } }
fromProject("@medusajs/framework/config").configManager.loadConfig({ projectConfig: { projectConfig }, baseDir: project })

// What a request to each route passes on its way, by `METHOD /path/{id}`.
async function served(sourceDir) {
  const routes = []
  const ownNames = ["authMiddleware", "additionalDataValidator"]
  ApiLoader.traceMiddleware = (handler) => (handler.isProbe || ownNames.includes(handler.name) ? handler : probe(() => {}))
  ApiLoader.traceRoute = (_handler, route) => {
    routes.push(route)
    return (req) => req.done(route.route)
  }
  const logger = { debug() {}, info() {}, warn: console.error }
  const app = fromProject("express")()
  await new ApiLoader({ app, sourceDir, container: { resolve: () => logger } }).load()

  const operations = {}
  for (const { method, route } of routes) {
    const seen = { bodies: [], queries: [], login: false }
    const answering = await new Promise((done, fail) =>
      app.handle({ method, url: route.replace(/:\w+/g, "x_1"), headers: {}, seen, done }, { setHeader() {} }, fail),
    )
    if (answering === route) operations[`${method} ${route.replace(/:(\w+)/g, "{$1}")}`] = seen
  }
  return operations
}

// Medusa keeps handles open, and a pipe may not take everything at once.
const finish = (result) => process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit(0))

module.exports = { project, fromProject, distOf, utils, served, finish }
