import { some } from "oas-extract"

export const getConnInfo = () => ({
  remote: some<{ address?: string; addressType?: string; port?: number; transport?: string }>(),
})
