import fp from "fastify-plugin"
import { type Instance, type Options, readsForm } from "oas-extract"
import { MULTIPART } from "oas-extract/fastify-messages"

export const fastifyMultipart = fp((app: Instance, { attachFieldsToBody }: Options) => {
  for (const [name, method] of Object.entries(MULTIPART)) app.decorateRequest(name, method)
  // The fields are then the body, as those of JSON are. So only the route can say which of the two it is meant for.
  app.addHook("onRoute", (route: Options) => {
    if (attachFieldsToBody === "keyValues" && route.schema?.consumes?.includes("multipart/form-data")) route.preValidation = [async () => readsForm(), route.preValidation ?? []].flat()
  })
})

export default fastifyMultipart
