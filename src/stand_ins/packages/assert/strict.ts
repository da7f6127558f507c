export { default } from "assert"
