import { oauthStrategy } from "oas-extract/nest-strategies"

export const Strategy = oauthStrategy("facebook")
