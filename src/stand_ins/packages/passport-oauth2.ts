import { oauthStrategy } from "oas-extract/nest-strategies"

export const Strategy = oauthStrategy("oauth2")
