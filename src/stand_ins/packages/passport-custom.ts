export { CustomStrategy as Strategy } from "oas-extract/nest-strategies"
