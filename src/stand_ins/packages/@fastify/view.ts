import fp from "fastify-plugin"
import { type Instance, type Options, type Response, some } from "oas-extract"

export const fastifyView = fp((app: Instance, { propertyName = "view", asyncPropertyName = `${propertyName}Async` }: Options) => {
  app.decorate(propertyName, async () => some<string>())
  app.decorateReply(propertyName, function (this: Response) {
    return this.type("text/html").send(some<string>())
  })
  app.decorateReply(asyncPropertyName, async function (this: Response) {
    this.type("text/html")
    return some<string>()
  })
})

export default fastifyView
