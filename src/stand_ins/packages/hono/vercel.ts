export { getConnInfo } from "@hono/node-server/conninfo"
