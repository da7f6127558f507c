import { type Next, type Options, parses, type Request, type Response } from "oas-extract"

const parser = (usual: string) => (options?: Options) => (_req: Request, _res: Response, next: Next) => {
  // Of a list the first type is shown. A function or a pattern is taken to cover the usual one.
  const type = Array.isArray(options?.type) ? options.type[0] : options?.type
  parses(typeof type === "string" && type.includes("/") && !type.includes("*") ? type : usual)
  next()
}

export const json = parser("application/json")
export const urlencoded = parser("application/x-www-form-urlencoded")
export const text = parser("text/plain")
export const raw = parser("application/octet-stream")
