#!/usr/bin/env node
// The peer: it reads handlers' type arguments with the TypeScript Compiler API, and nothing else.
// usage: compiler.cjs PROJECT ROUTE_FOLDER OUTPUT_FILE        (the project needs its node_modules)
const fs = require("node:fs");
const path = require("node:path");
const { createRequire } = require("node:module");

const [project, api, output] = process.argv.slice(2).map((given) => path.resolve(given));
const ts = createRequire(path.join(project, "package.json"))("typescript");
const METHODS = new Set(["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"]);
const files = fs.readdirSync(api, { recursive: true }).filter((file) => /(^|\/)route(\.d)?\.ts$/.test(file));
const config = ts.readConfigFile(path.join(project, "tsconfig.json"), ts.sys.readFile).config ?? {};
const own = ts.parseJsonConfigFileContent(config, ts.sys, project).options;
const options = { module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, ...own, strictNullChecks: true, types: [] };
const program = ts.createProgram(files.map((file) => path.join(api, file)), options);
const checker = program.getTypeChecker();
const schemas = {};
const names = new Map();

function toSchema(type, depth) {
  const is = (flag) => type.flags & ts.TypeFlags[flag];
  if (is("Any") || is("Unknown") || depth > 12) return {};
  if (is("StringLiteral") || is("NumberLiteral")) return { const: type.value };
  if (is("BooleanLike")) return { type: "boolean" };
  if (is("StringLike") || type.symbol?.name === "Date") return { type: "string" };
  if (is("NumberLike")) return { type: "number" };
  if (is("Null")) return { type: "null" };
  if (is("Never") || is("VoidLike")) return { not: {} };
  if (type.isUnion()) {
    return { anyOf: type.types.filter((part) => !(part.flags & ts.TypeFlags.Undefined)).map((part) => toSchema(part, depth)) };
  }
  const primitive = type.isIntersection() && type.types.find((part) => !(part.flags & ts.TypeFlags.Object));
  if (primitive) return toSchema(primitive, depth);
  if (checker.isArrayLikeType(type)) return { type: "array", items: toSchema(type.getNumberIndexType() ?? checker.getAnyType(), depth + 1) };
  if (!names.has(type)) {
    names.set(type, `T${names.size}`);
    schemas[names.get(type)] = objectSchema(type, depth);
  }
  return { $ref: `#/components/schemas/${names.get(type)}` };
}

function objectSchema(type, depth) {
  const fields = checker.getPropertiesOfType(type).filter((field) => !checker.getTypeOfSymbol(field).getCallSignatures().length);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, toSchema(checker.getTypeOfSymbol(field), depth + 1)])),
    required: fields.filter((field) => !(field.flags & ts.SymbolFlags.Optional)).map((field) => field.name),
  };
}

function typeArguments(handler) {
  const parameters = checker.getTypeOfSymbol(handler).getCallSignatures()[0]?.declaration?.parameters ?? [];
  const nodes = parameters.flatMap((parameter) => parameter.type?.typeArguments ?? []);
  return nodes.map((node) => toSchema(checker.getTypeFromTypeNode(node), 0));
}

const operations = {};
for (const file of files) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(path.join(api, file)));
  for (const symbol of module ? checker.getExportsOfModule(module) : []) {
    if (METHODS.has(symbol.name)) operations[`${symbol.name} ${path.dirname(file)}`] = typeArguments(symbol);
  }
}
fs.writeFileSync(output, JSON.stringify({ operations, schemas }));
