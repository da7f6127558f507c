export { ignored as CacheKey, ignored as CacheTTL } from "@nestjs/common/metadata"
export { Onlooker as CacheInterceptor } from "@nestjs/common/metadata"
