import { some } from "oas-extract"

export const getClientIp = () => some<string | undefined>()
