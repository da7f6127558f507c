export { clerkMiddleware, getAuth } from "@clerk/hono"
