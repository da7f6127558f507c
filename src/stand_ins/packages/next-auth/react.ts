export { getServerSession as getSession } from "next-auth"
