import { some } from "oas-extract"

export const waitUntil = () => {}
export const ipAddress = () => some<string | undefined>()
export const geolocation = () => some<Record<string, string | undefined>>()
