// The seeded records, and the steps from an empty cart to a shipped order, which many scenarios need.
import type { Json } from "../document.ts"
import * as store from "../store.ts"
import { admin, type Client, client } from "./exchanges.ts"
import { details, optional } from "./round.ts"

/** Reads what a scenario needs to go on, outside the exchanges that are judged. */
export const lookUp = (path: string): Promise<Json> => store.succeed(store.admin, "GET", `/admin/${path}`)
const first = async (path: string): Promise<Json> => Object.values<Json>(await lookUp(path)).find(Array.isArray)![0]

export const region_id: string = (await first("regions?name=Europe")).id
export const location_id: string = (await first("stock-locations?name=Warehouse")).id
export const sales_channel_id: string = (await first("sales-channels?name=Web shop")).id
export const { id: shipping_option_id, service_zone_id, shipping_profile_id } = await first("shipping-options?q=Standard")
export const tent = await first("products?handle=ridge-tent")
export const [green, grey]: string[] = tent.variants.map((variant: Json) => variant.id)
export const provider_id = "pp_system_default"

export const email = (): string => `${store.unique()}@example.com`
export const person = (): Json => optional({ first_name: "Ada", last_name: "Berg", phone: "+49 431 1" })
export const address = (): Json => ({
  country_code: "de",
  ...person(),
  ...details({ company: "Berg KG", address_1: "Weg 2", address_2: "Hof", city: "Kiel", province: "sh", postal_code: "24103" }),
})
export const note = (): Json => optional({ internal_note: "By phone" })
export const labels = [{ tracking_number: "1", tracking_url: "https://example.com/track", label_url: "https://example.com/label" }]

export async function newCustomer(): Promise<Client & { id: string }> {
  const { call } = await store.newCustomer()
  return { ...client(call, "/store/"), id: (await store.succeed(call, "GET", "/store/customers/me")).customer.id }
}

export const buyer = await newCustomer()

export async function newPromotion(target_type = "order"): Promise<string> {
  const code = store.unique()
  const application_method = { type: "percentage", target_type, allocation: "across", value: 10, currency_code: "eur" }
  await admin.post("promotions", { code, type: "standard", status: "active", application_method })
  return code
}

/** Pays for a cart that has its shipping method, and gives the order's id. */
export async function complete(customer: Client, cart_id: string): Promise<string> {
  const { payment_collection } = await customer.post("payment-collections", { cart_id })
  await customer.post(`payment-collections/${payment_collection.id}/payment-sessions`, { provider_id })
  return (await customer.post(`carts/${cart_id}/complete`)).order.id
}

export interface Order {
  order_id: string
  /** Its one line, of ten tents. */
  item: string
}

export async function placeOrder(customer: Client = buyer): Promise<Order> {
  const items = [{ variant_id: green, quantity: 10, ...details() }]
  const { cart } = await customer.post("carts", { region_id, items, shipping_address: address(), ...details({ billing_address: address() }) })
  await customer.post(`carts/${cart.id}/shipping-methods`, { option_id: shipping_option_id })
  const order_id = await complete(customer, cart.id)
  return { order_id, item: (await lookUp(`orders/${order_id}?fields=items.id`)).order.items[0].id }
}

export async function fulfill({ order_id, item }: Order): Promise<string> {
  await admin.post(`orders/${order_id}/fulfillments`, { items: [{ id: item, quantity: 10 }], ...details({ location_id }) })
  const { order } = await lookUp(`orders/${order_id}?fields=*fulfillments`)
  return `orders/${order_id}/fulfillments/${order.fulfillments.find((it: Json) => !it.canceled_at).id}`
}

export async function shippedOrder(): Promise<Order> {
  const order = await placeOrder()
  const fulfillment = await fulfill(order)
  await admin.post(`${fulfillment}/shipments`, { items: [{ id: order.item, quantity: 10 }], ...details({ labels }) })
  await admin.post(`${fulfillment}/mark-as-delivered`)
  return order
}

/** The newest step of the change that an order is undergoing. */
export async function lastAction(order_id: string): Promise<string> {
  const { order_changes } = await lookUp(`orders/${order_id}/changes`)
  const actions: Json[] = order_changes.flatMap((change: Json) => change.actions).filter((it: Json) => /^(ITEM|SHIPPING|RETURN|RECEIVE|WRITE)/.test(it.action))
  return actions.map(({ id }) => id).toSorted().at(-1)
}

/** Adds a step to an order's change, updates it and takes it back. */
export async function tryAction(order_id: string, path: string, body: Json, update: Json): Promise<void> {
  await admin.post(path, body)
  const action = `${path}/${await lastAction(order_id)}`
  await admin.post(action, { ...update, ...note() })
  await admin.delete(action)
}
