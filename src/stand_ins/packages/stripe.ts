import { declared, isGenuine, something, unread } from "oas-extract"

function constructEvent(_body: unknown, signature: unknown) {
  if (!isGenuine(signature)) throw new Error()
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
