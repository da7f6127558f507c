import { harmless, majorOf, markOf, type Schema, unread } from "oas-extract"
import { ValidationError } from "oas-extract/fastify-schemas"

// Fastify's own stand-in asks a compiler for its rules, in place of calling it.
export const validatorCompiler = Object.assign(() => unread, { rulesOf: (schema: Schema) => schema, throwsZodError: majorOf("fastify-type-provider-zod") < 3 })
export const serializerCompiler = Object.assign(() => unread, { shapeOf: (schema: Schema) => markOf(schema, "properties") ?? schema })
export const createSerializerCompiler = (options?: { replacer?: unknown }) => (options?.replacer ? unread : serializerCompiler)

export class ResponseSerializationError extends Error {}
export const isResponseSerializationError = (error: unknown) => error instanceof ResponseSerializationError
export const hasZodFastifySchemaValidationErrors = (error: unknown) => error instanceof ValidationError

export const jsonSchemaTransform = harmless
export const jsonSchemaTransformObject = harmless
export const createJsonSchemaTransform = harmless
export const createJsonSchemaTransformObject = harmless
