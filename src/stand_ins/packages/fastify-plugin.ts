import type { Options } from "oas-extract"
import { optionsIn } from "oas-extract/validators"

export function fastifyPlugin(plugin: Options, given?: unknown) {
  const options = optionsIn(given)
  return Object.assign(plugin, { "Symbol(skip-override)": options.encapsulate !== true, "Symbol(plugin-meta)": options })
}

export default fastifyPlugin
