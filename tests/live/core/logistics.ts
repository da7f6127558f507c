// Stock, locations and shipping.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, remove } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { address, labels, location_id, lookUp, placeOrder, region_id, sales_channel_id, shipping_option_id } from "./shop.ts"

export async function inventory(): Promise<void> {
  const about = { sku: unique(), title: "Peg", description: "Steel", weight: 1.5, length: 2, height: 3, width: 4, hs_code: "1", mid_code: "2", origin_country: "de", material: "Steel", thumbnail: "peg.png" }
  const inventory_item_id = await create("inventory-items", details(about))
  const levels = `inventory-items/${inventory_item_id}/location-levels`
  await admin.post(levels, { location_id, ...optional({ stocked_quantity: 5, incoming_quantity: 2 }) })
  await admin.post(`${levels}/${location_id}`, { stocked_quantity: 9 })
  await admin.get(levels)
  const reservation = await create("reservations", { inventory_item_id, location_id, quantity: 1, ...details({ description: "Fair" }) }, { quantity: 2 })
  await admin.get(`inventory-items/${inventory_item_id}`)
  await admin.expect(400, "POST", "reservations", { inventory_item_id, location_id, quantity: 99 })
  await admin.expect(400, "DELETE", `${levels}/${location_id}`)
  await admin.delete(`reservations/${reservation}`)
  await admin.post(`${levels}/${location_id}`, { stocked_quantity: 0 })
  await admin.delete(`${levels}/${location_id}`)

  for (const [path, level] of [[levels, { location_id }], ["inventory-items/location-levels", { location_id, inventory_item_id }]] as const) {
    await admin.post(`${path}/batch`, { create: [level] })
    await admin.post(`${path}/batch`, { update: [{ ...level, stocked_quantity: 3 }] })
    await admin.post(`${path}/batch`, { delete: [(await lookUp(levels)).inventory_levels[0].id], force: true })
  }
  await admin.delete(`inventory-items/${inventory_item_id}`)
}

export async function shipping(): Promise<void> {
  const place = { address_1: "Kai 2", address_2: "Tor 1", company: "Berg KG", city: "Wien", country_code: "at", phone: "1", postal_code: "1010", province: "w" }
  const location = `stock-locations/${await create("stock-locations", { name: unique(), ...details({ address: place }) })}`
  await admin.post(`${location}/sales-channels`, { add: [sales_channel_id] })
  await admin.post(`${location}/fulfillment-providers`, { add: ["manual_manual"] })
  await admin.post(`${location}/fulfillment-sets`, { name: unique(), type: "shipping" })
  const sets = async (): Promise<Json> => (await lookUp(`${location}?fields=*fulfillment_sets.service_zones`)).stock_location.fulfillment_sets
  const set = `fulfillment-sets/${(await sets())[0].id}`
  const area = { type: "country", country_code: "at", ...details({ type: "zip", province_code: "w", city: "Wien", postal_expression: { value: "1010" } }) }
  await admin.post(`${set}/service-zones`, { name: unique(), geo_zones: [area] })
  const service_zone_id = (await sets())[0].service_zones[0].id
  const zone = `${set}/service-zones/${service_zone_id}`
  await admin.get(zone)
  await admin.post(zone, { name: unique() })
  await admin.get("fulfillment-providers")
  await admin.get("fulfillment-providers/manual_manual/options")

  const shipping_profile_id = await create("shipping-profiles", { name: unique(), type: "bulky", ...details() })
  const type_id = await create("shipping-option-types", { label: "Express", code: unique(), ...optional({ description: "Next day" }) })
  const rule = { attribute: "enabled_in_store", operator: "eq", value: "true" }
  const prices = [{ currency_code: "eur", amount: 9 }, { region_id, amount: 0, ...optional({ rules: [{ attribute: "item_total", operator: "gte", value: 50 }] }) }]
  const body = { name: "Express", price_type: "flat", provider_id: "manual_manual", service_zone_id, shipping_profile_id, type_id, prices }
  const option = `shipping-options/${await create("shipping-options", { ...body, ...details({ data: { id: "manual-fulfillment" }, rules: [rule] }) }, { name: "Fast" })}`
  const { created } = await admin.post(`${option}/rules/batch`, { create: [rule, { attribute: "zone", operator: "in", value: ["a", "b"] }] })
  await admin.post(`${option}/rules/batch`, { update: [{ ...rule, id: created[0].id, value: "false" }], delete: [created[1].id] })
  await admin.get(location)
  await remove(option, `shipping-option-types/${type_id}`, `shipping-profiles/${shipping_profile_id}`, zone, set, location)
}

export async function fulfillments(): Promise<void> {
  const { order_id, item } = await placeOrder()
  const items = [{ title: "Tent", sku: "TENT", barcode: "1", quantity: 1, ...optional({ line_item_id: item }) }]
  const body = { order_id, location_id, provider_id: "manual_manual", delivery_address: address(), items, labels: [], data: {}, shipping_option_id, metadata: null, ...details({ labels }) }
  const [shipped, canceled] = [await admin.post("fulfillments", body), await admin.post("fulfillments", body)].map((it) => `fulfillments/${it.fulfillment.id}`)
  await admin.post(`${shipped}/shipment`, { labels })
  await admin.post(`${canceled}/cancel`)
  await admin.expect(400, "POST", `${shipped}/cancel`)
}
