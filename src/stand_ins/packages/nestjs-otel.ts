export { ignored as Span } from "@nestjs/common/metadata"
