export { StreamableFile } from "oas-extract/nest"
