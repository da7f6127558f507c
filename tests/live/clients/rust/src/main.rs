//! Shops with the Rust client of openapi-generator. Arguments: the store's URL, its key and a cart.

use openapi::apis::configuration::{ApiKey, Configuration};
use openapi::apis::store_brands_api::{GetStoreBrandsParams, get_store_brands};
use openapi::apis::store_carts_api::{PostStoreCartsByIdCompleteParams, post_store_carts_by_id_complete};
use openapi::apis::store_products_api::{GetStoreProductsParams, get_store_products};
use openapi::models::StoreCompleteCartResponse;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

async fn titles(store: &Configuration, filter: GetStoreProductsParams) -> Result<Vec<String>> {
    let products = get_store_products(store, filter).await?.products;
    Ok(products.into_iter().filter_map(|product| product.title).collect())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, base_path, key, cart] = std::env::args().collect::<Vec<_>>().try_into().map_err(|_| "three arguments are needed")?;
    let api_key = Some(ApiKey { prefix: None, key });
    let store = &Configuration { base_path, api_key, ..Configuration::default() };

    let completion = PostStoreCartsByIdCompleteParams::builder().id(cart).build();
    let StoreCompleteCartResponse::Order(completed) = post_store_carts_by_id_complete(store, completion).await? else {
        return Err("the cart was not completed".into());
    };
    let (filter, date) = (GetStoreProductsParams::builder, || "2020-01-01".to_owned());
    let by_handle = filter().handle(vec!["ridge-tent".into()]).limit(15).build();
    let since = filter().created_at_left_square_bracket__gte_right_square_bracket(date()).order("title".into());
    let before = filter().created_at_left_square_bracket__lt_right_square_bracket(date());
    let brands = get_store_brands(store, GetStoreBrandsParams::builder().limit(1).build()).await?;
    let seen = serde_json::json!({
        "byHandle": titles(store, by_handle).await?,
        "since": titles(store, since.build()).await?,
        "before": titles(store, before.build()).await?,
        "order": completed.order.map(|order| order.id),
        "brands": brands.brands.len(),
    });
    println!("{seen}");
    Ok(())
}
