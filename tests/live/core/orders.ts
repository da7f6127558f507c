// Orders, their edits and transfers, and draft orders.
import type { Json } from "../document.ts"
import { admin, create } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { address, buyer, email, fulfill, green, grey, lookUp, newCustomer, newPromotion, note, placeOrder, region_id, sales_channel_id, shippedOrder, shipping_option_id, tryAction } from "./shop.ts"

export async function orders(): Promise<void> {
  const placed = await placeOrder()
  const order = `orders/${placed.order_id}`
  await admin.post(order, { email: email(), shipping_address: address(), ...details() })
  await admin.post(`${order}/credit-lines`, { amount: 5, reference: "goodwill", reference_id: "1", ...details() })
  const fulfillment = await fulfill(placed)
  await admin.expect(400, "POST", `${order}/cancel`)
  await admin.post(`${fulfillment}/cancel`)
  for (const part of ["changes", "line-items", "preview", "shipping-options"]) await admin.get(`${order}/${part}`)
  await admin.post(`${order}/cancel`)
  await admin.get(order)

  const { order_id } = await shippedOrder()
  for (const step of ["complete", "archive"]) await admin.post(`orders/${order_id}/${step}`)
  await buyer.get(`orders/${order_id}`)
}

export async function transfers(): Promise<void> {
  const { order_id } = await placeOrder()
  const transfer = `orders/${order_id}/transfer`
  const heir = await newCustomer()
  const reason = optional({ description: "A gift" })
  const token = async (): Promise<Json> => {
    const { order_changes } = await admin.get(`orders/${order_id}/changes`)
    return { token: order_changes.find((it: Json) => it.status === "requested").actions[0].details.token }
  }
  await admin.post(transfer, { customer_id: heir.id, ...reason, ...note() })
  await admin.post(`${transfer}/cancel`)
  await admin.post(`${transfer}/guest`, { email: email(), ...reason })
  await heir.post(`${transfer}/request`, reason)
  await heir.post(`${transfer}/cancel`)
  for (const answer of ["decline", "accept"]) {
    await heir.post(`${transfer}/request`, reason)
    await heir.expect(400, "POST", `${transfer}/${answer}`, { token: "wrong" })
    await heir.post(`${transfer}/${answer}`, await token())
  }
}

const newItems = (): Json => ({ items: [{ variant_id: grey, quantity: 1, ...note(), ...details({ unit_price: 200, compare_at_unit_price: 249 }) }] })
const newShipping = (): Json => ({ shipping_option_id, ...note(), ...details({ custom_amount: 3, description: "Bulky" }) })

export async function orderEdits(): Promise<void> {
  const { order_id, item } = await placeOrder()
  const edit = `order-edits/${order_id}`
  await admin.post("order-edits", { order_id })
  await admin.expect(400, "POST", "order-edits", { order_id })
  await admin.delete(edit)
  const { order_change } = await admin.post("order-edits", { order_id, ...note(), ...details({ description: "One more" }) })
  await admin.post(`order-changes/${order_change.id}`, { carry_over_promotions: true, ...note() })
  await tryAction(order_id, `${edit}/items`, newItems(), { quantity: 2 })
  await tryAction(order_id, `${edit}/shipping-method`, newShipping(), { custom_amount: 4 })
  await admin.post(`${edit}/items`, newItems())
  await admin.post(`${edit}/shipping-method`, newShipping())
  await admin.post(`${edit}/items/item/${item}`, { quantity: 3, ...note() })
  await admin.post(`${edit}/request`)
  await admin.get(`orders/${order_id}/preview`)
  await admin.post(`${edit}/confirm`)
  for (const part of ["", "/changes", "/line-items"]) await admin.get(`orders/${order_id}${part}`)
}

export async function draftOrders(): Promise<void> {
  const items = [{ variant_id: green, quantity: 1 }, { title: "Engraving", unit_price: 15, quantity: 1, ...details() }]
  const body = { region_id, sales_channel_id, email: email(), items, shipping_address: address(), ...details({ billing_address: address(), customer_id: buyer.id }) }
  const id = await create("draft-orders", body, { email: email(), ...details() })
  const edit = `draft-orders/${id}/edit`
  const promo_codes = [await newPromotion()]
  await admin.post(edit)
  await admin.delete(edit)
  await admin.post(edit)
  await tryAction(id, `${edit}/items`, newItems(), { quantity: 2 })
  await tryAction(id, `${edit}/shipping-methods`, newShipping(), { shipping_option_id, custom_amount: 4 })
  await admin.post(`${edit}/shipping-methods`, newShipping())
  await admin.post(`${edit}/items/item/${(await lookUp(`draft-orders/${id}`)).draft_order.items[0].id}`, { quantity: 2, ...note() })
  await admin.post(`${edit}/promotions`, { promo_codes })
  await admin.delete(`${edit}/promotions`, { promo_codes })
  for (const step of ["/request", "/confirm", ""]) await admin.post(edit + step)

  const method = `${edit}/shipping-methods/method/${(await admin.get(`draft-orders/${id}`)).draft_order.shipping_methods[0].id}`
  await admin.post(method, { custom_amount: 6, ...note() })
  await admin.delete(method)
  await admin.post(`${edit}/confirm`)
  await admin.post(`draft-orders/${id}/convert-to-order`)
  await admin.delete(`draft-orders/${(await admin.post("draft-orders", { region_id, email: email() })).draft_order.id}`)
}
