import mongoose from "mongoose"
import { type Options, surely } from "oas-extract"
import { Inject } from "@nestjs/common/decorators"
import { SetMetadata } from "@nestjs/common/metadata"

export const Schema = (options?: Options) => SetMetadata("~schema", options ?? {})
export const raw = (definition: Options) => ({ type: definition })

export const Prop = (given: Options = {}) => (target: any, name: string) => {
  const options = typeof given === "object" && !Array.isArray(given) ? given : { type: given }
  const path = { ...options, type: options.type ?? Reflect.getMetadata("design:type", target, name) }
  Reflect.defineMetadata("~paths", { ...Reflect.getMetadata("~paths", target.constructor), [name]: path }, target.constructor)
}

/** A class with paths of its own stands for its schema. */
function typeOf(type: any): unknown {
  if (Array.isArray(type)) return type.map(typeOf)
  return surely(typeof Reflect.getMetadata("~paths", type) === "object") ? SchemaFactory.createForClass(type) : type
}

export const SchemaFactory = {
  createForClass(model: unknown): unknown {
    const paths = Object.entries<Options>(Reflect.getMetadata("~paths", model) ?? {})
    const definition = Object.fromEntries(paths.map(([name, path]) => [name, { ...path, type: typeOf(path.type) }]))
    return new mongoose.Schema(definition, Reflect.getMetadata("~schema", model))
  },
}

export const getModelToken = (name: string) => `${name}Model`
export const InjectModel = (name: string) => Inject(getModelToken(name))

const providing = (providers: Options[]) => ({ module: MongooseModule, providers, exports: providers })

export class MongooseModule {
  static forRoot = () => providing([])
  static forRootAsync = () => providing([])
  static forFeatureAsync = () => providing([])
  static forFeature = (models: Options[] = []) =>
    providing(models.map(({ name, schema }) => ({ provide: getModelToken(name), useFactory: () => mongoose.model(name, schema), inject: [] })))
}
