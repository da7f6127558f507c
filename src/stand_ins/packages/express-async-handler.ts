import type { Callback } from "oas-extract"

export default (handler: Callback) => handler
