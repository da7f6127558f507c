export { ignored as SentryExceptionCaptured, ignored as SentryTraced } from "@nestjs/common/metadata"
