export { Ajv as Ajv2019, default } from "ajv"
