// Regions, taxes, the store itself, and what the dashboard keeps.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, guest, remove, stranger } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { location_id, lookUp, provider_id, region_id, tent } from "./shop.ts"

export async function regions(): Promise<void> {
  const region = `regions/${await create("regions", { name: unique(), currency_code: "usd", ...details({ countries: ["us"], payment_providers: [provider_id], is_tax_inclusive: true }) })}`
  await admin.expect(400, "POST", "regions", { name: unique(), currency_code: "eur", countries: ["de"] })
  for (const path of ["regions", region, "currencies/eur", "locales"]) await guest.get(path)
  const channel = `sales-channels/${await create("sales-channels", { name: unique(), ...details({ description: "Market stall" }) })}`
  for (const change of ["add", "remove"]) await admin.post(`${channel}/products`, { [change]: [tent.id] })
  await remove(region, channel)

  const store = `stores/${(await admin.get("stores")).stores[0].id}`
  await admin.post(store, details({ default_region_id: region_id, default_location_id: location_id, supported_locales: [{ locale_code: "de-DE" }] }))
  for (const path of [store, "currencies?limit=5", "currencies/eur", "locales?limit=5", "locales/de-DE"]) await admin.get(path)
  await guest.get("locales")
}

export async function taxes(): Promise<void> {
  const rate = { name: "Sales tax", code: "sales", ...details({ rate: 7.25 }) }
  const country = await create("tax-regions", { country_code: "us", provider_id: "tp_system", ...details({ default_tax_rate: rate }) }, details())
  const tax_region_id = await create("tax-regions", { country_code: "us", province_code: "ca", parent_id: country }, { province_code: "ny" })
  const path = `tax-rates/${await create("tax-rates", { ...rate, tax_region_id, ...optional({ rules: [{ reference: "product_type", reference_id: "ptyp_1" }] }) }, rate)}`
  await admin.post(`${path}/rules`, { reference: "product", reference_id: tent.id })
  await admin.get(`tax-regions/${country}`)
  await admin.get("tax-providers")
  await remove(`${path}/rules/${(await admin.get(path)).tax_rate.rules[0].id}`, path, `tax-regions/${tax_region_id}`, `tax-regions/${country}`)
}

export async function translations(): Promise<void> {
  const translation = { reference: "product", reference_id: tent.id, locale_code: "de-DE", translations: { title: "Firstzelt" } }
  await admin.post(`stores/${(await lookUp("stores")).stores[0].id}`, { supported_locales: [{ locale_code: "de-DE" }] })
  const [{ id }] = (await admin.post("translations/batch", { create: [translation] })).created
  await admin.post("translations/batch", { update: [{ id, translations: { title: "Zelt" } }] })
  for (const path of ["", "/entities?type=product", "/settings", "/statistics?locales=de-DE&entity_types=product"]) await admin.get(`translations${path}`)
  await guest.get(`products/${tent.id}?locale=de-DE`)
  await admin.post("translations/batch", { delete: [id] })
  const { translation_settings } = await lookUp("translations/settings")
  await admin.post("translations/settings/batch", { update: [{ id: translation_settings.product.id, is_active: true }] })
}

export async function views(): Promise<void> {
  const path = "views/orders/configurations"
  const configuration = { visible_columns: ["id"], column_order: ["id"], ...optional({ column_widths: { id: 80 }, filters: { status: "pending" }, sorting: { id: "id", desc: true }, search: "tent" }) }
  await admin.get(`${path}/active`)
  const view_configuration_id = await create(path, { name: unique(), configuration })
  await admin.post(`${path}/active`, { view_configuration_id })
  for (const read of [`${path}/active`, "views/entities", "views/orders/columns"]) await admin.get(read)

  const label = (): Json => ({ entity: "Order", property: unique(), label: "Number", ...optional({ description: "As printed" }) })
  const id = await create("property-labels", label(), { label: "No." })
  const { created } = await admin.post("property-labels/batch", { create: [label()], update: [{ id, label: "Nr." }] })
  await admin.post("property-labels/batch", { delete: [created[0].id] })

  const layout = "layouts/order.details/configuration"
  await admin.get(layout)
  await admin.post(layout, { configuration: { widgets: { summary: optional({ hidden: true, order: 1 }) } }, ...optional({ is_default: true }) })
  await admin.get(layout)
  await admin.get("layouts/configurations")
  await remove(`${path}/${view_configuration_id}`, `property-labels/${id}`, layout)
}

export async function system(): Promise<void> {
  await stranger.get("health")
  await stranger.post("hooks/payment/system_default")
  await stranger.expect(400, "POST", "hooks/payment/none", {})
  for (const path of ["feature-flags", "modules", "plugins", "search-indexes", "search?q=tent"]) await admin.get(path)
  await guest.expect(404, "POST", "search", { entity: "product" })
  await admin.get(`notifications/${(await admin.get("notifications?limit=5")).notifications[0].id}`)

  const [execution] = (await admin.get("workflows-executions?limit=2")).workflow_executions
  await admin.get(`workflows-executions/${execution.id}`)
  await admin.get(`workflows-executions/${execution.workflow_id}/${execution.transaction_id}`)
  // An import waits for its confirmation, so it has a step to answer.
  const workflow = "workflows-executions/import-products"
  for (const outcome of ["success", "failure"]) {
    const transaction_id = unique()
    const fileContent = `Product Handle,Product Title,Variant Title\n${unique()},Cup,One\n`
    await admin.post(`${workflow}/run`, { transaction_id, input: { filename: "products.csv", fileContent } })
    await admin.post(`${workflow}/steps/${outcome}`, { transaction_id, step_id: "wait-confirmation-product-import" })
  }
}
