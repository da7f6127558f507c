export { Ajv as Ajv2020, default } from "ajv"
