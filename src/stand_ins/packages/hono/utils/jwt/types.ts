export class JwtAlgorithmNotImplemented extends Error {
  readonly name = "JwtAlgorithmNotImplemented"
}
export class JwtHeaderInvalid extends Error {
  readonly name = "JwtHeaderInvalid"
}
export class JwtHeaderRequiresKid extends Error {
  readonly name = "JwtHeaderRequiresKid"
}
export class JwtTokenExpired extends Error {
  readonly name = "JwtTokenExpired"
}
export class JwtTokenInvalid extends Error {
  readonly name = "JwtTokenInvalid"
}
export class JwtTokenIssuedAt extends Error {
  readonly name = "JwtTokenIssuedAt"
}
export class JwtTokenNotBefore extends Error {
  readonly name = "JwtTokenNotBefore"
}
export class JwtTokenSignatureMismatched extends Error {
  readonly name = "JwtTokenSignatureMismatched"
}
