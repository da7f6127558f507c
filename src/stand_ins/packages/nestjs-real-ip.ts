import { createParamDecorator } from "@nestjs/common/parameters"
import { getClientIp } from "@supercharge/request-ip"

export const RealIP = createParamDecorator(getClientIp)
export const RealIp = RealIP
