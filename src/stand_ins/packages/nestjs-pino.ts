export { Onlooker as LoggerErrorInterceptor } from "@nestjs/common/metadata"
