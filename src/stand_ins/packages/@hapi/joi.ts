export { default } from "joi"
