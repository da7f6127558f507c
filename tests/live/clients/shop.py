"""Shops with the client of openapi-python-client. Arguments: the store's URL, its key and a cart."""

import json
import sys

from store import AuthenticatedClient
from store.api.store_brands import get_store_brands
from store.api.store_carts import post_store_carts_by_id_complete
from store.api.store_products import get_store_products
from store.models import (
    MedusaError,
    StoreCompleteCartResponseOrder,
    StoreProductListResponse,
)


def titles(reply: object) -> list[object]:
    assert isinstance(reply, StoreProductListResponse), reply
    return [product.title for product in reply.products]


def main(url: str, key: str, cart: str) -> None:
    client = AuthenticatedClient(url, token=key, prefix="", auth_header_name="x-publishable-api-key")
    completed = post_store_carts_by_id_complete.sync(cart, client=client)
    assert isinstance(completed, StoreCompleteCartResponseOrder) and completed.order, completed
    brands = get_store_brands.sync(client=client, limit=1)
    assert brands and not isinstance(brands, MedusaError), brands
    seen = {
        "byHandle": titles(get_store_products.sync(client=client, handle=["ridge-tent"], limit=15)),
        "since": titles(get_store_products.sync(client=client, created_atgte="2020-01-01", order="title")),
        "before": titles(get_store_products.sync(client=client, created_atlt="2020-01-01")),
        "order": completed.order.id,
        "brands": len(brands.brands),
    }
    print(json.dumps(seen))


main(*sys.argv[1:])
