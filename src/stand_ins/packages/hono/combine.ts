import { type Callback, type Context, maybe, type Next, some as anyOf } from "oas-extract"

/** Each gives a reply, or goes on to the one after it. A test that gives `false` refuses. */
export const every = (...all: Callback[]) => (c: Context, next: Next) =>
  all.reduceRight((rest: Callback, middleware: Callback) => async () => {
    let later
    const own = await middleware(c, async () => { later = await rest() })
    if (own === false) throw new Error()
    return own === true ? rest() : (own ?? later)
  }, next)()

// The first that lets the request pass counts, so any of them may be the one that decides.
export const some = (...all: Callback[]) => (c: Context, next: Next) => every(all[anyOf<number>()])(c, next)

export const except = (condition: any, ...all: Callback[]) => (c: Context, next: Next) => {
  const spares = (rule: any) => {
    if (typeof rule === "function") return rule(c)
    if (rule.includes(":")) return maybe()
    return rule.endsWith("/*") ? `${c.req.path}/`.startsWith(rule.replace("*", "")) : c.req.path === rule
  }
  return [condition].flat().some(spares) ? next() : every(...all)(c, next)
}
