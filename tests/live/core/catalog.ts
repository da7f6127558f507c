// Products and what groups them.
import type { Json } from "../document.ts"
import { unique } from "../store.ts"
import { admin, create, guest, remove } from "./exchanges.ts"
import { details, optional } from "./round.ts"
import { lookUp, region_id, sales_channel_id, shipping_profile_id, tent } from "./shop.ts"

const prices = (): Json[] => [{ currency_code: "eur", amount: 12.5, ...optional({ min_quantity: 1, max_quantity: 99, rules: { region_id } }) }]
const measures = { weight: 1.5, length: 20, height: 10, width: 5, hs_code: "7323", mid_code: "DE1", origin_country: "de", material: "Steel" }
const variant = (Size: string): Json => ({
  title: Size,
  options: { Size },
  prices: prices(),
  ...details({ ...measures, sku: unique(), ean: unique(), upc: unique(), barcode: unique() }),
})
const product = (): Json => ({
  title: unique(),
  status: "published",
  sales_channels: [{ id: sales_channel_id }],
  options: [{ title: "Size", values: ["S", "M", "L", "XL"] }],
  variants: [variant("S")],
  ...details({ ...measures, subtitle: "Light", description: "For the trail", external_id: unique(), shipping_profile_id }),
})
const images = [{ url: "https://example.com/mug.png" }]

export async function products(): Promise<void> {
  const named = (key: string, more: Json = {}): Json => ({ [key]: unique(), ...details({ external_id: unique(), ...more }) })
  const collection_id = await create("collections", named("title"))
  const type_id = await create("product-types", named("value"))
  const tag = await create("product-tags", named("value"))
  const parent = await create("product-categories", { ...named("name"), is_active: true })
  const category = await create("product-categories", { ...named("name", { description: "Mugs" }), is_active: true, parent_category_id: parent })
  const grouping = optional({ collection_id, type_id, tags: [{ id: tag }], categories: [{ id: category }], images })
  const id = await create("products", { ...product(), ...grouping }, details({ subtitle: "Lighter" }))
  await admin.expect(400, "POST", "products", { ...product(), handle: tent.handle })

  await guest.get(`products/${id}?region_id=${region_id}`)
  await guest.get(`products?region_id=${region_id}&country_code=de&order=-created_at&limit=5`)
  await guest.get(`product-variants?region_id=${region_id}&limit=5&order=-created_at`)
  await guest.get(`product-variants/${tent.variants[0].id}?region_id=${region_id}`)
  await admin.get("product-variants?limit=5&order=-created_at")
  for (const path of [`collections/${collection_id}`, `product-categories/${category}`]) await admin.post(`${path}/products`, { add: [id] })
  for (const [path, one] of [["collections", collection_id], ["product-types", type_id], ["product-tags", tag], ["product-categories", category]]) {
    await guest.get(path)
    await guest.get(`${path}/${one}`)
  }
  for (const api of [admin, guest]) {
    await api.get("product-categories?include_descendants_tree=true&include_ancestors_tree=true")
    await api.get(`product-categories/${parent}?include_descendants_tree=true`)
    await api.get(`product-categories/${category}?include_ancestors_tree=true`)
  }

  await admin.expect(400, "DELETE", `product-categories/${parent}`)
  await remove(`products/${id}`, `collections/${collection_id}`, `product-types/${type_id}`, `product-tags/${tag}`)
  await remove(`product-categories/${category}`, `product-categories/${parent}`)
}

export async function variants(): Promise<void> {
  const { created } = await admin.post("products/batch", { create: [{ ...product(), images }] })
  const { product: spare } = await admin.post("products", product())
  await admin.post("products/batch", { update: [{ id: created[0].id, title: unique() }], delete: [spare.id] })
  const path = `products/${created[0].id}`
  await admin.post(`${path}/variants`, variant("M"))
  const { product: mug } = await lookUp(`${path}?fields=variants.id,images.id`)
  const [small, medium] = mug.variants.map((it: Json) => it.id)
  await admin.get(`${path}/variants`)
  await admin.post(`${path}/variants/${small}`, { prices: prices(), ...details({ thumbnail: images[0].url }) })
  await admin.post(`${path}/variants/batch`, { create: [variant("L")], update: [{ id: small, title: "Small" }], delete: [medium] })
  await admin.expect(400, "POST", `${path}/variants`, variant("L"))
  for (const change of ["remove", "add"]) await admin.post(`${path}/images/${mug.images[0].id}/variants/batch`, { [change]: [small] })
  await admin.get(`${path}/variants/${small}`)
  for (const change of ["remove", "add"]) await admin.post(`${path}/variants/${small}/images/batch`, { [change]: [mug.images[0].id] })

  const inventory_item_id = (await admin.post("inventory-items", { sku: unique() })).inventory_item.id
  const kit = `${path}/variants/${small}/inventory-items`
  await admin.post(kit, { inventory_item_id, required_quantity: 2 })
  await admin.post(`${kit}/${inventory_item_id}`, { required_quantity: 3 })
  await admin.delete(`${kit}/${inventory_item_id}`)
  const part = { inventory_item_id, variant_id: small }
  for (const batch of [{ create: [{ ...part, required_quantity: 1 }] }, { update: [{ ...part, required_quantity: 2 }] }, { delete: [part] }]) {
    await admin.post(`${path}/variants/inventory-items/batch`, batch)
  }

  await admin.delete(`${path}/variants/${small}`)
  await admin.post(`${path}/options/batch`, { add: [{ title: unique(), values: ["Cork"] }] })
  await admin.get(`${path}/options`)
  await admin.delete(path)
}

export async function options(): Promise<void> {
  const id = await create("product-options", { title: unique(), values: ["Oak", "Ash"], ...details({ ranks: { Oak: 1, Ash: 2 } }) }, { title: unique() })
  await guest.get("product-options")
  await guest.get(`product-options/${id}`)
  const [values] = Object.values<Json>(await admin.get(`product-options/${id}/values`))
  const value = `product-options/${id}/values/${values[0].id}`
  await admin.get(value)
  await admin.post(value, { value: "Elm", ...details() })
  await remove(value, `product-options/${id}`)
}

export async function files(): Promise<void> {
  const csv = (): string => `Product Handle,Product Title,Variant Title,Variant Option 1 Name,Variant Option 1 Value\n${unique()},Cup,One,Size,One\n`
  const form = (field: string): FormData => {
    const data = new FormData()
    data.set(field, new Blob([csv()], { type: "text/csv" }), "products.csv")
    return data
  }
  const [file] = (await admin.post("uploads", form("files"))).files
  const about = { originalname: "products.csv", mime_type: "text/csv", size: 100 }
  await admin.get(`uploads/${file.id}`)
  await admin.post("uploads/presigned-urls", { ...about, ...optional({ access: "public" }) })
  await admin.expect(400, "POST", "uploads", new FormData())

  for (const [path, body] of [["import", form("file")], ["imports", { ...about, file_key: file.id, extension: "csv" }]] as const) {
    const { transaction_id } = await admin.post(`products/${path}`, body)
    await admin.post(`products/${path}/${transaction_id}/confirm`)
  }
  await admin.delete(`uploads/${(await admin.post("uploads", form("files"))).files[0].id}`)
  for (const path of ["products", "customers", "orders", "inventory-items"]) await admin.expect(202, "POST", `${path}/export`, {})
}
