export { ignored as Transactional } from "@nestjs/common/metadata"
