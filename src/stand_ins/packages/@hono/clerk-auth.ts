import type { Context, Next } from "oas-extract"
import { authObject } from "oas-extract/clerk"

export const getAuth = () => authObject()
export const clerkMiddleware = () => (_c: Context, next: Next) => next()
