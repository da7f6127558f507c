//! Shops with the Rust client of openapi-generator. Arguments: the store's URL, its key and a cart.

use openapi::apis::configuration::{ApiKey, Configuration};
use openapi::apis::store_brands_api::{GetStoreBrandsParams, get_store_brands};
use openapi::apis::store_carts_api::{
    PostStoreCartsByIdCompleteParams, post_store_carts_by_id_complete,
};
use openapi::apis::store_products_api::{GetStoreProductsParams, get_store_products};
use openapi::models::StoreCompleteCartResponse;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

async fn titles(store: &Configuration, filter: GetStoreProductsParams) -> Result<Vec<String>> {
    let products = get_store_products(store, filter).await?.products;
    Ok(products.into_iter().filter_map(|product| product.title).collect())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, base_path, key, cart] = std::env::args()
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| "three arguments are needed")?;
    let api_key = Some(ApiKey { prefix: None, key });
    let store = &Configuration { base_path, api_key, ..Configuration::default() };

    let completion = PostStoreCartsByIdCompleteParams { id: cart, fields: None, locale: None };
    let StoreCompleteCartResponse::Order(completed) =
        post_store_carts_by_id_complete(store, completion).await?
    else {
        return Err("the cart was not completed".into());
    };
    let date = || Some("2020-01-01".to_owned());
    let by_handle = GetStoreProductsParams {
        handle: Some(vec!["ridge-tent".into()]),
        limit: Some(15),
        ..no_filter()
    };
    let since = GetStoreProductsParams {
        created_at_left_square_bracket_dollar_gte_right_square_bracket: date(),
        order: Some("title".into()),
        ..no_filter()
    };
    let before = GetStoreProductsParams {
        created_at_left_square_bracket_dollar_lt_right_square_bracket: date(),
        ..no_filter()
    };
    let one_brand = GetStoreBrandsParams {
        fields: None,
        offset: None,
        limit: Some(1),
        order: None,
        with_deleted: None,
        locale: None,
    };
    let brands = get_store_brands(store, one_brand).await?;
    let seen = serde_json::json!({
        "byHandle": titles(store, by_handle).await?,
        "since": titles(store, since).await?,
        "before": titles(store, before).await?,
        "order": completed.order.map(|order| order.id),
        "brands": brands.brands.len(),
    });
    println!("{seen}");
    Ok(())
}

/// The generator gives its parameters no `Default`, and builders take minutes to compile.
fn no_filter() -> GetStoreProductsParams {
    GetStoreProductsParams { fields: None, offset: None, limit: None, order: None, with_deleted: None, region_id: None, country_code: None, province: None, cart_id: None, sales_channel_id: None, q: None, id: None, title: None, handle: None, is_giftcard: None, category_id: None, option_id: None, option_value_id: None, external_id: None, collection_id: None, tag_id: None, type_id: None, created_at: None, created_at_left_square_bracket_dollar_gt_right_square_bracket: None, created_at_left_square_bracket_dollar_gte_right_square_bracket: None, created_at_left_square_bracket_dollar_lt_right_square_bracket: None, created_at_left_square_bracket_dollar_lte_right_square_bracket: None, updated_at: None, updated_at_left_square_bracket_dollar_gt_right_square_bracket: None, updated_at_left_square_bracket_dollar_gte_right_square_bracket: None, updated_at_left_square_bracket_dollar_lt_right_square_bracket: None, updated_at_left_square_bracket_dollar_lte_right_square_bracket: None, deleted_at: None, deleted_at_left_square_bracket_dollar_gt_right_square_bracket: None, deleted_at_left_square_bracket_dollar_gte_right_square_bracket: None, deleted_at_left_square_bracket_dollar_lt_right_square_bracket: None, deleted_at_left_square_bracket_dollar_lte_right_square_bracket: None, variants_left_square_bracket_options_right_square_bracket_left_square_bracket_value_right_square_bracket: None, variants_left_square_bracket_options_right_square_bracket_left_square_bracket_option_id_right_square_bracket: None, variants_left_square_bracket_q_right_square_bracket: None, variants_left_square_bracket_id_right_square_bracket: None, variants_left_square_bracket_sku_right_square_bracket: None, variants_left_square_bracket_ean_right_square_bracket: None, variants_left_square_bracket_upc_right_square_bracket: None, variants_left_square_bracket_barcode_right_square_bracket: None, variants_left_square_bracket_created_at_right_square_bracket: None, variants_left_square_bracket_updated_at_right_square_bracket: None, variants_left_square_bracket_deleted_at_right_square_bracket: None, locale: None }
}
