// Its decorators lend prose and tags. They give a type only where the code shows none.
import { partialBy } from "@nestjs/mapped-types"
import { harmless, majorOf, type Options, surely } from "oas-extract"
import { RULES } from "oas-extract/class-rules"
import { HINTS } from "oas-extract/class-schemas"
import { appended, ignored, SetMetadata } from "@nestjs/common/metadata"

export { IntersectionType, OmitType, PickType } from "@nestjs/mapped-types"
export { ApiHideProperty, ApiProperty, ApiPropertyOptional, ApiResponseProperty } from "@nestjs/swagger/properties"

export const ApiOperation = (definition: Options) => appended("~definitions", [definition])
export const ApiTags = (...tags: string[]) => ApiOperation({ tags })
export const ApiExcludeEndpoint = (hide: boolean = true) => ApiOperation({ hide })
export const ApiExcludeController = ApiExcludeEndpoint

export const ApiOkResponse = ({ type, isArray }: Options = {}) => (type ? SetMetadata("~reply", isArray ? [type] : type) : ignored())
export const ApiCreatedResponse = ApiOkResponse
export const ApiResponse = (options: Options = {}) => (options.status === 200 || options.status === 201 ? ApiOkResponse(options) : ignored())

export const SwaggerModule = harmless
export const DocumentBuilder = harmless
export const getSchemaPath = harmless

export {
  ignored as ApiAcceptedResponse, ignored as ApiBadGatewayResponse, ignored as ApiBadRequestResponse, ignored as ApiBasicAuth,
  ignored as ApiBearerAuth, ignored as ApiBody, ignored as ApiConflictResponse, ignored as ApiConsumes, ignored as ApiCookieAuth,
  ignored as ApiDefaultResponse, ignored as ApiExtension, ignored as ApiExtraModels, ignored as ApiForbiddenResponse,
  ignored as ApiFoundResponse, ignored as ApiGoneResponse, ignored as ApiHeader, ignored as ApiHeaders,
  ignored as ApiInternalServerErrorResponse, ignored as ApiMethodNotAllowedResponse, ignored as ApiMovedPermanentlyResponse,
  ignored as ApiNoContentResponse, ignored as ApiNotAcceptableResponse, ignored as ApiNotFoundResponse,
  ignored as ApiNotImplementedResponse, ignored as ApiOAuth2, ignored as ApiParam, ignored as ApiPayloadTooLargeResponse,
  ignored as ApiPaymentRequiredResponse, ignored as ApiPreconditionFailedResponse, ignored as ApiProduces, ignored as ApiQuery,
  ignored as ApiRequestTimeoutResponse, ignored as ApiSchema, ignored as ApiSecurity, ignored as ApiServiceUnavailableResponse,
  ignored as ApiTooManyRequestsResponse, ignored as ApiUnauthorizedResponse, ignored as ApiUnprocessableEntityResponse,
  ignored as ApiUnsupportedMediaTypeResponse,
}

/** Before version 12, a field with only `@ApiProperty` gets `@IsOptional` too. */
export const PartialType = partialBy(surely(majorOf("@nestjs/swagger") >= 12) ? [RULES] : [RULES, HINTS])
