export { default, Type } from "@sinclair/typebox"
