export { betterAuth } from "better-auth"
