export { compare, compareSync, hash, hashSync } from "bcrypt"
