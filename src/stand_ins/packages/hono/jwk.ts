export { jwt as jwk } from "hono/jwt"
