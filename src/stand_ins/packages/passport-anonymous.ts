import { Strategy as Base } from "oas-extract/passport"

export class Strategy extends Base {
  readonly name: string = "anonymous"
  readonly admitsAll: boolean = true

  proofIn() {}
}

export default Strategy
