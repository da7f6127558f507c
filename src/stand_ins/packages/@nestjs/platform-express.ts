import express from "express"
import multer from "multer"
import { type Callback, type Context, harmless, type Options, type Request, type Response } from "oas-extract"
import { AbstractHttpAdapter } from "@nestjs/core/adapters"

export class ExpressAdapter extends AbstractHttpAdapter {
  readonly isFastify: boolean = false

  responseOf(_req: Request, res: Response) {
    return res
  }

  getInstance() {
    return this.routes
  }

  use(...given: unknown[]) {
    this.routes.use(...given)
  }

  get(...given: unknown[]) {
    this.routes.get(...given)
  }

  useBodyParser(kind: string, options?: Options) {
    if (kind !== "urlencoded") this.routes.use(express[kind](options))
  }

  redirect(response: Response, status: number, url: string) {
    response.redirect(status, url)
  }
}

const taking = (upload: Callback) =>
  class {
    intercept(context: Context, next: Options) {
      upload(context.getRequest(), context.getResponse(), harmless)
      return next.handle()
    }
  }

export const FileInterceptor = (name: string) => taking(multer().single(name))
export const FilesInterceptor = (name: string) => taking(multer().array(name))
export const FileFieldsInterceptor = (fields: Options[]) => taking(multer().fields(fields))
export const AnyFilesInterceptor = () => taking(multer().any())
export const NoFilesInterceptor = () => taking(multer().none())
