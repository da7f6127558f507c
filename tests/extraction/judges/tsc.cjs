// Prints, for each type that src/types.ts exports, the JSON Schema of what tsc makes of it.
// It is null for a type that tsc finds fault with.
const path = require("node:path");
const { createRequire } = require("node:module");

const file = path.resolve(process.argv[2], "src/types.ts");
const ts = createRequire(file)("typescript");
const program = ts.createProgram([file], { strict: true, types: [], lib: ["lib.es2022.d.ts"] });
const checker = program.getTypeChecker();
const source = program.getSourceFile(file);

function toSchema(type) {
  const is = (flag) => type.flags & ts.TypeFlags[flag];
  if (is("Any") || is("Unknown")) return {};
  if (is("Never") || is("Undefined")) return false;
  if (is("StringLiteral") || is("NumberLiteral")) return { enum: [type.value] };
  if (is("BooleanLiteral")) return { enum: [type.intrinsicName === "true"] };
  if (type.isUnion()) return { anyOf: type.types.map(toSchema) };
  if (is("StringLike")) return { type: "string" };
  if (is("NumberLike")) return { type: "number" };
  if (is("Null")) return { type: "null" };
  if (checker.isArrayType(type)) return { type: "array", items: toSchema(checker.getTypeArguments(type)[0]) };
  if (checker.isTupleType(type)) {
    const { fixedLength, minLength } = type.target;
    const items = checker.getTypeArguments(type).map(toSchema);
    return { type: "array", prefixItems: items.slice(0, fixedLength), items: items[fixedLength] ?? false, minItems: minLength };
  }
  const fields = checker.getPropertiesOfType(type);
  const rest = type.getStringIndexType();
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, toSchema(checker.getTypeOfSymbol(field))])),
    required: fields.filter((field) => !(field.flags & ts.SymbolFlags.Optional)).map((field) => field.name),
    ...(rest && { additionalProperties: toSchema(rest) }),
  };
}

const faults = ts.getPreEmitDiagnostics(program).map((fault) => fault.start);
const exported = source.statements.filter((node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export);
const isSound = (node) => !faults.some((at) => node.pos <= at && at < node.end);
console.log(JSON.stringify(exported.map((node) => (isSound(node) ? toSchema(checker.getTypeAtLocation(node.name)) : null))));
