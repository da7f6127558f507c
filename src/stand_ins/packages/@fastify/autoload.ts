import fp from "fastify-plugin"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { type Instance, isKnown, markOf, type Options, unread } from "oas-extract"
import { has } from "oas-extract/validators"

/** `within` is its path below the folder that is loaded. */
type Folder = { path: string; within: string; prefix: string; depth: number; hooks: string[] }
type Plugin = { plugin: Options; name: string; needs: string[]; options: Options }
type Loaded = { hooks: string[]; plugins: Plugin[] }

const DEFAULTS = {
  scriptPattern: /(?<!\.d)\.[cm]?[jt]s$/i,
  indexPattern: /^index\.[cm]?[jt]s$/i,
  autoHooksPattern: /^[_.]?auto_?hooks\.[cm]?[jt]s$/i,
  dirNameRoutePrefix: true,
}

const fits = (filter: Options, path: string): boolean => (typeof filter === "string" ? path.includes(filter) : typeof filter === "function" ? filter(path) : filter.test(path))

/** A pattern may be meant for the compiled file. */
const names = (pattern: RegExp, name: string) => pattern.test(name) || pattern.test(name.replace(".ts", ".js"))

function withParameters(prefix: string) {
  return prefix.includes("__") ? prefix.split("__").join(":") : prefix.split("/_").join("/:")
}

function prefixOf(mark: (name: string) => any, given: string, folder: Folder, settings: Options): string {
  const auto = mark("autoPrefix")
  const own = auto === undefined ? folder.prefix : settings.appendAutoPrefix && folder.prefix ? `${folder.prefix}/${auto}`.replace("//", "/") : auto
  const prefix = mark("prefixOverride") ?? `${given}${own}`.replace("//", "/")
  return settings.routeParams ? withParameters(prefix) : prefix
}

async function pluginsIn(file: string, folder: Folder, settings: Options): Promise<Plugin[]> {
  const content = await import(file)
  const exported = markOf(content, "default")
  const mark = (name: string) => markOf(exported, name) ?? markOf(content, name)
  const isRoute = markOf(exported, "method") !== undefined
  if (exported === undefined || (typeof exported === "object" && !isRoute) || mark("autoload") === false) return []
  const plugin = isRoute ? (app: Instance) => app.route(exported) : exported
  const config = mark("autoConfig")
  const given = { ...(typeof config === "function" ? { prefix: markOf(config, "prefix") } : config), ...settings.options }
  const prefix = prefixOf(mark, given.prefix ?? "", folder, settings)
  const options = typeof config === "function" ? (app: Instance) => ({ ...config(app), ...given, prefix }) : { ...given, prefix }
  const meta = markOf(plugin, "Symbol(plugin-meta)")
  return [{ plugin: settings.encapsulate === false ? fp(plugin) : plugin, name: meta?.name ?? file, needs: meta?.dependencies ?? [], options }]
}

function below(folder: Folder, name: string, hooks: string[], settings: Options): Folder {
  const rule = settings.dirNameRoutePrefix
  const segment = typeof rule === "function" ? rule(folder.path, name) : rule && name
  const prefix = segment ? `${folder.prefix}/${segment}` : folder.prefix
  return { path: join(folder.path, name), within: `${folder.within}${name}/`, prefix, depth: folder.depth + 1, hooks: settings.cascadeHooks ? hooks : [] }
}

/** A folder comes before those in it. An index file hides the files beside it. */
async function load(folder: Folder, settings: Options): Promise<Loaded[]> {
  const all: Options[] = readdirSync(folder.path, { withFileTypes: true })
  const entries = all.filter((it) => !settings.ignorePattern || !names(settings.ignorePattern, folder.within + it.name))
  const named = (pattern: RegExp) => all.filter((it) => it.isFile() && names(pattern, it.name))
  const own = settings.autoHooks ? named(settings.autoHooksPattern).map((it) => join(folder.path, it.name)) : []
  const hooks = settings.overwriteHooks && own.length > 0 ? own : [...folder.hooks, ...own]
  const index = named(settings.indexPattern)
  const files = index.length > 0 ? index : entries.filter((it) => it.isFile() && names(settings.scriptPattern, it.name) && !names(settings.autoHooksPattern, it.name))
  const plugins: Plugin[] = []
  for (const { name } of files) {
    const path = `/${folder.within}${name}`
    const isLeftOut = (settings.matchFilter && !fits(settings.matchFilter, path) && !fits(settings.matchFilter, path.replace(".ts", ".js"))) || (settings.ignoreFilter && fits(settings.ignoreFilter, path))
    if (!isLeftOut) plugins.push(...(await pluginsIn(join(folder.path, name), folder, settings)))
  }
  const loaded = [{ hooks, plugins }]
  for (const { name } of entries.filter((it) => it.isDirectory() && !(settings.maxDepth !== undefined && settings.maxDepth <= folder.depth))) {
    loaded.push(...(await load(below(folder, name, hooks, settings), settings)))
  }
  return loaded
}

async function autoload(app: Instance, given: Options) {
  // A folder that is not known, or that holds no source, may be one that a build fills.
  if (!isKnown(readdirSync(given.dir, {}))) return unread(app)
  const folders = await load({ path: given.dir, within: "", prefix: "", depth: 0, hooks: [] }, { ...DEFAULTS, ...given })
  const all = folders.flatMap((it) => it.plugins)
  const registered: string[] = []
  function register(parent: Instance, { plugin, name, needs, options }: Plugin) {
    if (registered.includes(name)) return
    registered.push(name)
    for (const other of all.filter((it) => has(needs, (needed) => needed === it.name))) register(parent, other)
    parent.register(plugin, options)
  }
  for (const { hooks, plugins } of folders) {
    const registerAll = (parent: Instance) => plugins.forEach((it) => register(parent, it))
    if (hooks.length === 0) registerAll(app)
    else {
      app.register(async (scope: Instance) => {
        for (const file of hooks) scope.register(fp(markOf(await import(file), "default")))
        registerAll(scope)
      })
    }
  }
}

export const fastifyAutoload = fp(autoload)
export default fastifyAutoload
