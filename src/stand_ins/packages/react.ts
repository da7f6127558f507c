import type { Callback } from "oas-extract"

export const cache = (work: Callback) => work
