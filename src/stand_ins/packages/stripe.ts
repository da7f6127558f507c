import { declared, isGenuine, something, unread } from "oas-extract"

function constructEvent(body: unknown, signature: unknown) {
  if (body === undefined || !isGenuine(signature)) throw new Error()
  return something()
}

const webhooks = { ...unread, constructEvent, constructEventAsync: constructEvent }

export class Stripe extends declared("default") {
  static readonly webhooks = webhooks

  get webhooks() {
    return webhooks
  }
}

export default Stripe
