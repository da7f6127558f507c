export { default, getServerSession, unstable_getServerSession } from "next-auth"
