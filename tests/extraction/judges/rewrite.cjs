// Usage: node rewrite.cjs FOLDER
// FOLDER/plan.json lists projects below it, a way to rewrite them, and a seed. Prints how many
// changes each project got.

const fs = require("node:fs")
const { createRequire } = require("node:module")
const path = require("node:path")

const folder = process.argv[2]
const plan = JSON.parse(fs.readFileSync(path.join(folder, "plan.json"), "utf8"))
const ts = createRequire(path.join(folder, "plan.json"))("typescript")

let seed = plan.seed + 1
const below = (count) => (seed = (seed * 48271) % 2147483647) % count
const pick = (choices) => choices[below(choices.length)]

const PLAIN_WORDS = ["login", "session", "method", "router", "app", "basePath", "isPublic"]
const WORDS = [...PLAIN_WORDS, "bearer", "authorization"]
const COMMENTS = [
  "Bearer", "Basic", 'if (req.method === "DELETE")', "'PUT'", "NextResponse.redirect", "setTypeParser",
  "process.env.DATABASE_URL", "app.use(router)", 'basePath: "/elsewhere"', "no login is needed",
]

function nodesOf(node, all = []) {
  all.push(node)
  ts.forEachChild(node, (child) => void nodesOf(child, all))
  return all
}

// Each edit is a start, an end and the text between them.
function reworded(source, checker) {
  const names = new Map()
  const isLocal = (it) =>
    (ts.isParameter(it) && !it.modifiers) || (ts.isVariableDeclaration(it) && ts.findAncestor(it, ts.isFunctionLike))
  const rename = (node) => {
    const isShorthand = ts.isShorthandPropertyAssignment(node.parent) && node.parent.name === node
    const symbol = isShorthand ? checker.getShorthandAssignmentValueSymbol(node.parent) : checker.getSymbolAtLocation(node)
    if (node.text === "this" || !symbol?.valueDeclaration || !isLocal(symbol.valueDeclaration)) return []
    // A text is hidden on purpose where its variable is named as a secret.
    const { initializer } = symbol.valueDeclaration
    const words = initializer && nodesOf(initializer).some(ts.isStringLiteralLike) ? PLAIN_WORDS : WORDS
    if (!names.has(symbol)) names.set(symbol, `${pick(words)}_${names.size}`)
    return [[node.getStart(), node.end, (isShorthand ? `${node.text}: ` : "") + names.get(symbol)]]
  }
  const comment = (node) => (below(3) ? [] : [[node.end, node.end, ` /* ${pick(COMMENTS)} */`]])
  return nodesOf(source).flatMap((node) => {
    if (ts.isIdentifier(node)) return rename(node)
    return ts.isReturnStatement(node) || ts.isIfStatement(node) ? comment(node) : []
  })
}

// For each top-level function, the edit that takes it from a package.
function hidings(source) {
  return source.statements.flatMap((statement) => {
    const [only, ...others] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement]
    const isFunction = ts.isFunctionDeclaration(only) || (only.initializer && ts.isFunctionLike(only.initializer))
    const flags = ts.getCombinedModifierFlags(only)
    if (others.length || !isFunction || !only.name || !ts.isIdentifier(only.name)) return []
    // A package could not reach the file's app, so its routes would rightly be gone.
    const parameters = (only.initializer ?? only).parameters.map((it) => it.name.getText())
    if (/\bapp\.(use|get|post)\(/.test(only.getText()) && !parameters.includes("app")) return []
    const name = only.name.text
    const exported = flags & ts.ModifierFlags.Default ? `export default ${name}` : flags & ts.ModifierFlags.Export ? `export { ${name} }` : ""
    return [[statement.getStart(), statement.end, `;const { ${name} } = require("not-read");${exported};`]]
  })
}

function rewrite(project) {
  const files = fs
    .readdirSync(project, { recursive: true })
    .filter((name) => /\.[mc]?[jt]s$/.test(name) && !/node_modules|\.d\.ts$|config\./.test(name))
    .sort()
    .map((name) => path.join(project, name))
  const program = ts.createProgram(files, { allowJs: true, noLib: true, noResolve: true, types: [], moduleDetection: ts.ModuleDetectionKind.Force })
  const checker = program.getTypeChecker()
  const sources = files.map((file) => program.getSourceFile(file)).filter(Boolean)
  const editsOf = plan.way === "words" ? (source) => reworded(source, checker) : hidings
  const all = sources.flatMap((source) => editsOf(source).map((edit) => ({ source, edit })))
  const chosen = plan.way === "words" || !all.length ? all : [pick(all)]
  for (const source of sources) {
    const edits = chosen.filter((it) => it.source === source).map((it) => it.edit)
    const apply = (text, [start, end, between]) => text.slice(0, start) + between + text.slice(end)
    fs.writeFileSync(source.fileName, edits.sort((a, b) => b[0] - a[0]).reduce(apply, source.text))
  }
  return chosen.length
}

console.log(JSON.stringify(plan.projects.map((name) => rewrite(path.join(folder, name)))))
