import { harmless } from "oas-extract"
import { ignored } from "@nestjs/common/metadata"

export { HttpStatus, StreamableFile } from "oas-extract/nest"
export { ConfigurableModuleBuilder } from "@nestjs/common/configurable-module"
export {
  All, Catch, Controller, Delete, Get, Global, Head, Header, HttpCode, Inject, Module, OptionsRoute as Options, Patch, Post, Put, Redirect,
  Render, RequestMapping, RequestMethod, Search, Sse, UseFilters, UseGuards, UseInterceptors, UsePipes, VERSION_NEUTRAL, Version,
  VersioningType, forwardRef,
} from "@nestjs/common/decorators"
export {
  BadGatewayException, BadRequestException, ConflictException, ForbiddenException, GatewayTimeoutException, GoneException, HttpException,
  HttpVersionNotSupportedException, ImATeapotException, InternalServerErrorException, MethodNotAllowedException, MisdirectedException,
  NotAcceptableException, NotFoundException, NotImplementedException, PayloadTooLargeException, PreconditionFailedException,
  RequestTimeoutException, ServiceUnavailableException, UnauthorizedException, UnprocessableEntityException, UnsupportedMediaTypeException,
} from "@nestjs/common/exceptions"
export { applyDecorators, SetMetadata } from "@nestjs/common/metadata"
export {
  Body, Headers, HostParam, Ip, Next, Param, Query, RawBody, Req, Req as Request, Res, Res as Response, Session, UploadedFile,
  UploadedFiles, createParamDecorator,
} from "@nestjs/common/parameters"
export {
  DefaultValuePipe, ParseArrayPipe, ParseBoolPipe, ParseEnumPipe, ParseFilePipe, ParseFilePipeBuilder, ParseFloatPipe, ParseIntPipe,
  ParseUUIDPipe,
} from "@nestjs/common/pipes"
export { StandardSchemaValidationPipe } from "@nestjs/common/pipes/standard-schema-validation.pipe"
export { ValidationPipe } from "@nestjs/common/pipes/validation.pipe"
export { ClassSerializerInterceptor, SerializeOptions } from "@nestjs/common/serializer"

export const Injectable = ignored
export const Optional = ignored
export const mixin = <T>(made: T): T => made
export const Logger = harmless
export const ConsoleLogger = harmless
export const MaxFileSizeValidator = harmless
export const FileTypeValidator = harmless
