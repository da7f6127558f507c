// Does a day's business in the store, so that its read routes have something to show.
import type { Json } from "./document.ts"
import { admin, type Caller, succeed, unique } from "./store.ts"

const manage = (path: string, body: Json = {}) => succeed(admin, "POST", `/admin/${path}`, body)
const first = async (path: string, list: string) => (await succeed(admin, "GET", `/admin/${path}`))[list][0]
const address = { first_name: "Ada", address_1: "Weg 2", city: "Kiel", postal_code: "24103", country_code: "de" }

/** Returns the ids of things that no route lists, by the path that such a route would have. */
export async function trade(customer: Caller, email: string): Promise<Record<string, string>> {
  const product = await first("products?handle=ridge-tent", "products")
  const region = await first("regions", "regions")
  await fillCatalog(product)
  await succeed(customer, "POST", "/store/customers/me/addresses", address)

  const buy = () => placeOrder(customer, region.id, product.variants[0].id)
  const [returned, claimed, exchanged] = [await buy(), await buy(), await buy()]
  const { return: started } = await manage("returns", { order_id: returned.order.id })
  await manage(`returns/${started.id}/request-items`, { items: [{ id: returned.order.items[0].id, quantity: 1 }] })
  await manage(`returns/${started.id}/request`)
  await manage("claims", { order_id: claimed.order.id, type: "refund" })
  await manage("exchanges", { order_id: exchanged.order.id })
  await manage("draft-orders", { email, region_id: region.id, items: [{ variant_id: product.variants[0].id, quantity: 1 }] })

  const { customer: me } = await succeed(customer, "GET", "/store/customers/me")
  return { "/store/carts": returned.cartId, "/admin/customers": me.id, "/admin/products": product.id }
}

async function fillCatalog(product: Json): Promise<void> {
  const { collection } = await manage("collections", { title: unique() })
  const { product_category } = await manage("product-categories", { name: unique(), is_active: true })
  const { product_tag } = await manage("product-tags", { value: unique() })
  const { product_type } = await manage("product-types", { value: unique() })
  await manage(`products/${product.id}`, {
    collection_id: collection.id,
    type_id: product_type.id,
    categories: [{ id: product_category.id }],
    tags: [{ id: product_tag.id }],
  })
  const { campaign } = await manage("campaigns", { name: "Spring", campaign_identifier: unique() })
  await manage("promotions", {
    code: unique(),
    type: "standard",
    campaign_id: campaign.id,
    application_method: { type: "percentage", target_type: "order", value: 10, currency_code: "eur" },
  })
  const prices = [{ variant_id: product.variants[1].id, currency_code: "eur", amount: 199 }]
  await manage("price-lists", { title: "Sale", description: "Tents", status: "active", prices })
  await manage("customer-groups", { name: unique() })
  await manage("return-reasons", { value: unique(), label: "Too small" })
  await manage("invites", { email: `${unique()}@example.com` })
  const item = await first("inventory-items", "inventory_items")
  await manage("reservations", { inventory_item_id: item.id, location_id: item.location_levels[0].location_id, quantity: 1 })
}

/** From an empty cart to a paid and shipped order. */
async function placeOrder(customer: Caller, regionId: string, variantId: string): Promise<{ order: Json; cartId: string }> {
  const shop = (path: string, body: Json = {}) => succeed(customer, "POST", `/store/${path}`, body)
  const items = [{ variant_id: variantId, quantity: 2 }]
  const { cart } = await shop("carts", { region_id: regionId, shipping_address: address, items })
  const { shipping_options } = await succeed(customer, "GET", `/store/shipping-options?cart_id=${cart.id}`)
  await shop(`carts/${cart.id}/shipping-methods`, { option_id: shipping_options[0].id })
  const { payment_collection } = await shop("payment-collections", { cart_id: cart.id })
  await shop(`payment-collections/${payment_collection.id}/payment-sessions`, { provider_id: "pp_system_default" })
  const { order } = await shop(`carts/${cart.id}/complete`)

  const lines = [{ id: order.items[0].id, quantity: 2 }]
  await manage(`orders/${order.id}/fulfillments`, { items: lines })
  const { order: placed } = await succeed(admin, "GET", `/admin/orders/${order.id}`)
  await manage(`payments/${placed.payment_collections[0].payments[0].id}/capture`)
  await manage(`orders/${order.id}/fulfillments/${placed.fulfillments[0].id}/shipments`, { items: lines })
  return { order, cartId: cart.id }
}
