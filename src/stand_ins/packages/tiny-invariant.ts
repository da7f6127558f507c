export { ok as default } from "assert"
