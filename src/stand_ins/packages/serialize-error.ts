import { some } from "oas-extract"

// It gives a copy, and leaves the error as it is.
export const serializeError = () => some<unknown>()
