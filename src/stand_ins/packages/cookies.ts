import { cookie } from "oas-extract"

export default function Cookies() {
  const jar = { get: (name: string) => cookie(name), set: (): unknown => jar }
  return jar
}
