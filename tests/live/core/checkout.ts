// Carts, and the payments that follow.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, guest } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { address, buyer, complete, email, green, grey, lookUp, newPromotion, placeOrder, provider_id, region_id, shipping_option_id } from "./shop.ts"

export async function carts(): Promise<void> {
  const { id } = (await guest.post("carts", { region_id, ...details({ email: email(), locale: "de-DE" }) })).cart
  const cart = `carts/${id}`
  await guest.expect(400, "POST", `${cart}/complete`)
  await guest.expect(400, "POST", `${cart}/line-items`, { variant_id: green, quantity: 9999 })
  for (const variant_id of [green, grey]) await guest.post(`${cart}/line-items`, { variant_id, quantity: 1, ...details() })
  const [kept, dropped] = (await guest.get(`${cart}?fields=items.id`)).cart.items.map((it: Json) => `${cart}/line-items/${it.id}`)
  await guest.post(kept, { quantity: 2 })
  await guest.delete(dropped)
  await guest.post(cart, { email: email(), shipping_address: address(), ...optional({ billing_address: address() }) })
  await guest.get(`shipping-options?cart_id=${id}`)
  await guest.post(`${cart}/shipping-methods`, { option_id: shipping_option_id, ...optional({ data: { door: "back" } }) })
  const promo_codes = [await newPromotion(), await newPromotion("items"), await newPromotion("shipping_methods")]
  await guest.post(`${cart}/promotions`, { promo_codes })
  await guest.delete(`${cart}/promotions`, { promo_codes: promo_codes.slice(0, 1) })
  await guest.post(`${cart}/taxes`)
  await buyer.post(`${cart}/customer`)
  await guest.get(`payment-providers?region_id=${region_id}`)

  const { payment_collection } = await buyer.post("payment-collections", { cart_id: id })
  const sessions = `payment-collections/${payment_collection.id}/payment-sessions`
  const [session] = (await buyer.expect(200, "POST", sessions, { provider_id })).payment_collection.payment_sessions
  await buyer.post(`${sessions}/${session.id}`, { client_data: { saved: true } })
  const order = await complete(buyer, id)
  await buyer.get(cart)
  await buyer.expect(400, "POST", `${cart}/line-items`, { variant_id: green, quantity: 1 })
  for (const api of [buyer, admin]) {
    await api.get(`orders/${order}`)
    await api.get("orders?limit=3&order=-created_at")
  }
}

export async function payments(): Promise<void> {
  const { order_id } = await placeOrder()
  const { order } = await lookUp(`orders/${order_id}`)
  const payment = `payments/${order.payment_collections[0].payments[0].id}`
  const refund_reason_id = await create("refund-reasons", { label: "Late", code: unique(), ...optional({ description: "It came late" }) })
  await admin.expect(400, "POST", `${payment}/refund`, { amount: 1 })
  await admin.post(`${payment}/capture`, optional({ amount: 100 }))
  await admin.post(`${payment}/refund`, { amount: 10, ...optional({ refund_reason_id, note: "Sorry" }) })
  for (const path of [payment, "payments?limit=3&order=-created_at", "payments/payment-providers", `orders/${order_id}`]) await admin.get(path)
  await admin.delete(`refund-reasons/${refund_reason_id}`)

  const collection = async (): Promise<string> => `payment-collections/${(await admin.post("payment-collections", { order_id, amount: 5 })).payment_collection.id}`
  await admin.delete(await collection())
  await admin.post(`${await collection()}/mark-as-paid`, { order_id })
  const sessions = `${await collection()}/payment-sessions`
  await admin.post(sessions, { provider_id })
  const [session] = (await admin.expect(200, "POST", sessions, { provider_id })).payment_collection.payment_sessions
  await admin.expect(400, "POST", `orders/${order_id}/payment-sessions/authorize`, { payment_session_id: session.id })
}
