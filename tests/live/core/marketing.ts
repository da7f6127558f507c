// Prices, promotions and campaigns.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, guest, remove } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { green, grey, lookUp, region_id, tent } from "./shop.ts"

const period = { starts_at: "2020-01-01T00:00:00.000Z", ends_at: "2099-01-01T00:00:00.000Z" }

export async function priceLists(): Promise<void> {
  const price = (variant_id: string): Json => ({ variant_id, currency_code: "eur", amount: 199.5, ...optional({ min_quantity: 1, max_quantity: 50, rules: { region_id } }) })
  const body = { title: "Sale", description: "Tents", status: "active", prices: [price(green)], ...details({ ...period, rules: { region_id: [region_id] } }) }
  const list = `price-lists/${await create("price-lists", body, { title: "Spring sale" })}`
  await guest.get(`products/${tent.id}?region_id=${region_id}&country_code=de&fields=*variants.calculated_price`)
  const [{ id }] = (await admin.get(`${list}/prices`)).prices
  await admin.post(`${list}/prices/batch`, { create: [price(grey)], update: [{ id, variant_id: green, amount: 180 }] })
  await admin.post(`${list}/prices/batch`, { delete: [id] })
  await admin.post(`${list}/products`, { remove: [tent.id] })
  const preference = await create("price-preferences", { attribute: "currency_code", value: "nok", ...optional({ is_tax_inclusive: true }) })
  await remove(list, `price-preferences/${preference}`)
}

export async function promotions(): Promise<void> {
  const budget = { type: "spend", limit: 1000, currency_code: "eur" }
  const campaign_id = await create("campaigns", { name: "Spring", campaign_identifier: unique(), ...optional({ ...period, description: "Tents", budget }) }, { name: "Summer" })
  const perCustomer = await create("campaigns", { name: "Welcome", campaign_identifier: unique(), budget: { type: "use_by_attribute", attribute: "customer_id", ...optional({ limit: 1 }) } }, {})
  const tents = { attribute: "items.product.id", operator: "in", values: [tent.id], ...optional({ description: "Tents" }) }
  const europe = { attribute: "region.id", operator: "eq", values: region_id, ...optional({ description: "Europe" }) }
  const discount = { type: "percentage", target_type: "order", value: 10, ...optional({ currency_code: "eur" }) }
  const plain = await create("promotions", { code: unique(), type: "standard", application_method: discount, ...details({ campaign_id, limit: 5, rules: [europe] }) }, { status: "active" })
  const application_method = { type: "percentage", target_type: "items", allocation: "each", value: 100, currency_code: "eur", max_quantity: 1, apply_to_quantity: 1, buy_rules_min_quantity: 2, target_rules: [tents], buy_rules: [tents] }
  const gift = await create("promotions", { code: unique(), type: "buyget", application_method }, { code: unique() })
  await admin.post(`campaigns/${campaign_id}/promotions`, { add: [gift] })
  await admin.expect(400, "POST", "promotions", { code: (await lookUp(`promotions/${plain}`)).promotion.code, type: "standard", application_method: discount })

  for (const [kind, rule, attribute] of [["rules", europe, "region"], ["target-rules", tents, "product"], ["buy-rules", tents, "product"]] as const) {
    const path = `promotions/${gift}/${kind}`
    const { created } = await admin.post(`${path}/batch`, { create: [rule, rule] })
    await admin.post(`${path}/batch`, { update: [{ ...rule, id: created[0].id }], delete: [created[1].id] })
    await admin.get(path)
    await admin.get(`promotions/rule-attribute-options/${kind}?promotion_type=buyget`)
    await admin.get(`promotions/rule-value-options/${kind}/${attribute}`)
  }
  await remove(`promotions/${plain}`, `promotions/${gift}`, `campaigns/${campaign_id}`, `campaigns/${perCustomer}`)
}
