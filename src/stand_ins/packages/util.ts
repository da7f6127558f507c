import { some } from "oas-extract"

export const inspect = () => some<string>()

export const format = () => some<string>()
