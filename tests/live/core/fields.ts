// Values of `fields` to try on an operation.
import type { Json } from "../document.ts"

/** The record that a reply is about, and its key in the singular. */
function entityOf(reply: Json): [string, Json] | undefined {
  return Object.entries<Json>(reply)
    .map(([key, value]): [string, Json] => (Array.isArray(value) ? [key.replace(/ies$/, "y").replace(/s$/, ""), value[0]] : [key, value]))
    .find(([key, value]) => key !== "order_preview" && (value?.id ?? value?.code))
}

/** Each way to write `fields`, with names taken from what the operation sends by default. */
export function commonForms(reply: Json): string[] {
  const [, entity] = entityOf(reply) ?? []
  if (!entity) return []
  const names = Object.keys(entity).filter((name) => name !== "id")
  const column = names.find((name) => typeof entity[name] === "string")
  const relation = names.find((name) => [entity[name]].flat()[0]?.created_at)
  return [
    entity.id ? "id" : [],
    column ? [column, `-${column}`] : [],
    "+created_at,+deleted_at,+metadata",
    relation ? [`*${relation}`, `${relation}.created_at`] : [],
  ].flat()
}

const ORDER = ["total", "+item_total,+credit_line_total,+shipping_tax_total", "items.quantity,items.total", "*items,*shipping_methods,*summary"]
const CHANGE = ["order.display_id", "*shipping_methods,*transactions"]

/** Totals, computed fields, links, and relations that are not loaded by default. */
const SPECIAL: Record<string, string[]> = {
  "admin api_key": ["*sales_channels"],
  "admin campaign": ["*promotions,*budget.usages"],
  "admin claim": [...CHANGE, "*return,*claim_items,*additional_items"],
  "admin collection": ["*products"],
  "admin customer": ["*groups,*addresses,*orders", "*account_holders"],
  "admin customer_group": ["*customers"],
  "admin draft_order": ORDER,
  "admin exchange": [...CHANGE, "*return,*additional_items"],
  "admin inventory_item": ["*variants,*reservation_items", "stocked_quantity,location_levels.available_quantity"],
  "admin order": [...ORDER, "payment_status,fulfillment_status", "*customer,*region,*sales_channel,*cart,*promotions", "*returns,*transactions,*fulfillments.items,*fulfillments.labels"],
  "admin payment": ["*payment_collection,*payment_session,*refunds.refund_reason"],
  "admin price_list": ["*prices,*price_list_rules"],
  "admin product": ["+brand.*", "brand.name", "*categories,*shipping_profile", "*variants.inventory_items,*variants.images", "variants.prices.amount"],
  "admin product_category": ["*products"],
  "admin promotion": ["*campaign.budget,application_method.value"],
  "admin region": ["*payment_providers"],
  "admin reservation": ["*inventory_item,*location"],
  "admin return": [...CHANGE, "*items.reason,*items.item"],
  "admin sales_channel": ["*stock_locations,*publishable_api_keys"],
  "admin shipping_option": ["*service_zone.geo_zones", "prices.amount"],
  "admin shipping_profile": ["*shipping_options"],
  "admin stock_location": ["*sales_channels,*fulfillment_providers,*fulfillment_sets.service_zones.geo_zones"],
  "admin tax_region": ["*children,*provider"],
  "admin variant": ["+inventory_quantity", "*inventory_items.inventory,*images", "*product.brand", "*price_set"],
  "store cart": ["total", "items.id,items.total", "*items,*shipping_methods,*credit_lines", "*region,*customer,*promotions,*payment_collection"],
  "store collection": ["*products"],
  "store customer": ["*orders"],
  "store order": [...ORDER, "*fulfillments,*payment_collections.payments"],
  "store product": ["+brand.*", "*categories", "*variants.calculated_price", "+variants.inventory_quantity", "variants.sku"],
  "store product_category": ["*products"],
  "store region": ["*payment_providers"],
  "store variant": ["*calculated_price", "+inventory_quantity"],
}

export const specialForms = (url: string, reply: Json): string[] => SPECIAL[`${url.split("/")[1]} ${entityOf(reply)?.[0]}`] ?? []
