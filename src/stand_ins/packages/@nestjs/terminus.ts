export { ignored as HealthCheck } from "@nestjs/common/metadata"
