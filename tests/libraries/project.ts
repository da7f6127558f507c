// Reads a case, and writes it out as a project that Node can run.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import ts from "typescript"

export type Files = Map<string, string>

export function readCase(file: string): Files {
  const [, ...parts] = readFileSync(file, "utf8").split(/^-- (.+) --\n/m)
  return new Map(parts.flatMap((name, at) => (at % 2 ? [] : [[name, parts[at + 1]] as const])))
}

export function writeProject(files: Files, folder: string): void {
  rmSync(folder, { recursive: true, force: true })
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** Turns each TypeScript file into JavaScript, and gives the entry's path. An app of Next.js has no entry. */
export function compile(files: Files, folder: string): string[] {
  const manifest = JSON.parse(files.get("package.json") ?? "{}")
  const own = ts.convertCompilerOptionsFromJson(JSON.parse(files.get("tsconfig.json") ?? "{}").compilerOptions, folder).options
  const module = manifest.type === "module" || !manifest.main ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS
  const compilerOptions = { target: ts.ScriptTarget.ES2022, esModuleInterop: true, ...own, module }
  const compiled = (name: string): string => join(folder, name.replace(/\.ts$/, ".js"))
  for (const [name, text] of files) {
    if (!/(?<!\.d)\.ts$/.test(name)) continue
    writeFileSync(compiled(name), ts.transpileModule(text, { compilerOptions }).outputText)
    rmSync(join(folder, name))
  }
  return manifest.main ? [compiled(manifest.main)] : []
}
