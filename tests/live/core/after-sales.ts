// Returns, claims and exchanges.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, guest, remove } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { buyer, grey, lastAction, location_id, note, type Order, service_zone_id, shippedOrder, shipping_option_id, shipping_profile_id, tryAction } from "./shop.ts"

const lines = (id: string, more: Json = {}): Json => ({ items: [{ id, quantity: 2, ...note(), ...optional(more) }] })
const shipping = (option: string): Json => ({ shipping_option_id: option, ...note(), ...details({ custom_amount: 3 }) })

async function newReturnOption(): Promise<string> {
  const { shipping_option } = await admin.post("shipping-options", {
    name: "Return",
    price_type: "flat",
    provider_id: "manual_manual",
    service_zone_id,
    shipping_profile_id,
    type: { label: "Return", code: unique() },
    prices: [{ currency_code: "eur", amount: 4 }],
    rules: [{ attribute: "is_return", operator: "eq", value: "true" }],
  })
  return shipping_option.id
}

/** Tries each step, and then takes it for good. */
async function take(order_id: string, steps: [path: string, body: Json][]): Promise<void> {
  for (const [path, body] of steps) {
    await tryAction(order_id, path, body, body.items ? { quantity: 1 } : { custom_amount: 2 })
    await admin.post(path, body)
  }
}

export async function returns(): Promise<void> {
  const reason = (): Json => ({ value: unique(), label: "Too small", ...details({ description: "It does not fit" }) })
  const parent_return_reason_id = await create("return-reasons", reason())
  const reason_id = await create("return-reasons", { ...reason(), parent_return_reason_id }, reason())
  await guest.get("return-reasons")
  await guest.get(`return-reasons/${reason_id}`)

  const { order_id, item } = await shippedOrder()
  const option_id = await newReturnOption()
  const begin = async (): Promise<string> => `returns/${(await admin.post("returns", { order_id, ...note(), ...details({ location_id, description: "Size" }) })).return.id}`
  await admin.delete(`${await begin()}/request`)
  const canceled = await begin()
  await admin.post(`${canceled}/request-items`, lines(item))
  // Despite its name, this route removes only requested items, and crashes on a dismissed one.
  await admin.delete(`${canceled}/dismiss-items/${await lastAction(order_id)}`)
  await admin.post(`${canceled}/request-items`, lines(item))
  await admin.post(`${canceled}/request`)
  await admin.post(`${canceled}/cancel`)

  const path = await begin()
  await admin.post(path, { location_id, ...details({ no_notification: true }) })
  await admin.expect(400, "POST", `${path}/request-items`, { items: [{ id: item, quantity: 99 }] })
  await take(order_id, [[`${path}/request-items`, lines(item, { reason_id })], [`${path}/shipping-method`, shipping(option_id)]])
  await admin.post(`${path}/request`)
  await admin.post(`${path}/receive`)
  await admin.delete(`${path}/receive`)
  await admin.post(`${path}/receive`, note())
  const one = { items: [{ id: item, quantity: 1, ...note() }] }
  await take(order_id, [[`${path}/receive-items`, one]])
  await admin.post(`${path}/dismiss-items`, one)
  await admin.post(`${path}/dismiss-items/${await lastAction(order_id)}`, { quantity: 1, ...note() })
  await admin.post(`${path}/receive/confirm`)
  await buyer.post("returns", { order_id, items: [{ id: item, quantity: 1, ...optional({ reason_id, note: "Torn" }) }], return_shipping: { option_id }, location_id })
  for (const read of [path, "returns?order=-created_at&limit=3", `orders/${order_id}`, `orders/${order_id}/changes`]) await admin.get(read)
  await remove(`return-reasons/${reason_id}`, `return-reasons/${parent_return_reason_id}`)
}

/** Claims and exchanges go the same way: goods come in, and goods go out. */
async function swap(kind: string, body: Json, { order_id, item }: Order, more: [string, Json][]): Promise<void> {
  const begin = async (): Promise<string> => `${kind}s/${(await admin.post(`${kind}s`, { order_id, ...body, ...note(), ...details({ description: "Torn" }) }))[kind].id}`
  await admin.delete(`${await begin()}/request`)
  const path = await begin()
  const steps: [string, Json][] = [
    ...more,
    ["inbound/items", { ...lines(item), location_id }],
    ["inbound/shipping-method", shipping(await newReturnOption())],
    ["outbound/items", { items: [{ variant_id: grey, quantity: 2, ...note(), ...details({ unit_price: 200 }) }] }],
    ["outbound/shipping-method", shipping(shipping_option_id)],
  ]
  await take(order_id, steps.map(([step, content]) => [`${path}/${step}`, content]))
  await admin.get(`orders/${order_id}/preview`)
  await admin.post(`${path}/request`)
  for (const read of [path, `${kind}s?order=-created_at&limit=3`, `orders/${order_id}`, `orders/${order_id}/changes`]) await admin.get(read)

  const canceled = await begin()
  await admin.post(`${canceled}/inbound/items`, { ...lines(item), location_id })
  await admin.post(`${canceled}/outbound/items`, { items: [{ variant_id: grey, quantity: 1 }] })
  await admin.post(`${canceled}/request`)
  await admin.post(`${canceled}/cancel`)
}

export async function claims(): Promise<void> {
  const order = await shippedOrder()
  await swap("claim", { type: "replace" }, order, [["claim-items", lines(order.item, { reason: "wrong_item" })]])
}

export async function exchanges(): Promise<void> {
  await swap("exchange", {}, await shippedOrder(), [])
}
