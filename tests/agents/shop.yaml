openapi: 3.1.0
info: { title: Shop, version: "1" }
paths:
  /admin/products:
    get:
      summary: List products
      x-strict-query: true
      security: [{ secret_key: [] }]
      parameters:
        - { name: limit, in: query, x-evidence: enforced, schema: { type: number, maximum: 1000 } }
        - { name: offset, in: query, x-evidence: enforced, schema: { type: number } }
        - { name: fields, in: query, x-evidence: enforced, schema: { type: string } }
        - { name: "title[]", in: query, x-evidence: enforced, schema: { type: array, items: { type: string } } }
        - { name: status, in: query, x-evidence: enforced, schema: { enum: [draft, published] } }
        - { name: created_at, in: query, x-evidence: enforced, schema: { type: object } }
        - { name: $or, in: query, x-evidence: enforced, schema: { type: array, items: { type: object } } }
      responses:
        "200":
          description: OK
          x-evidence: declared
          content:
            application/json:
              schema:
                type: object
                required: [products]
                properties:
                  products: { type: array, items: { $ref: "#/components/schemas/Product" } }
    post:
      summary: Create a product
      security: [{ secret_key: [] }]
      requestBody:
        x-evidence: enforced
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewProduct" } }
      responses: { "400": { description: Bad Request } }
  /admin/products/{id}:
    get: { summary: Get a product }
    delete: { summary: Delete a product }
  /admin/products/export:
    post: { summary: Export products }
  /admin/products-archive:
    post: { summary: Archive products }
  /admin/uploads:
    post:
      requestBody:
        content:
          multipart/form-data: { schema: { type: object } }
  /store/reviews:
    get:
      x-origin: custom
      security: [{ publishable_key: [] }]
      parameters:
        - { name: rating, in: query, required: true, x-evidence: inferred, schema: { type: number } }
    post:
      x-origin: custom
      x-source: src/api/store/reviews/route.ts
      security: [{ publishable_key: [], jwt_token: [] }]
      requestBody:
        x-evidence: declared
        content:
          application/json:
            schema: { type: object, required: [rating], properties: { rating: { type: number } } }
  /vendor/reports/{name}:
    get: { x-origin: custom }
  /store/swaps:
    get: { x-not-served: true }
components:
  securitySchemes:
    secret_key: { type: http, scheme: basic }
    jwt_token: { type: http, scheme: bearer }
    publishable_key: { type: apiKey, in: header, name: x-publishable-api-key }
  schemas:
    NewProduct:
      type: object
      additionalProperties: false
      required: [title]
      properties:
        title: { type: string, minLength: 1, description: What shoppers see. Keep it short. }
        status: { enum: [draft, published], default: draft }
        variants:
          anyOf:
            - { type: array, items: { $ref: "#/components/schemas/NewVariant" } }
            - { type: "null" }
    NewVariant:
      type: object
      required: [price]
      properties:
        price: { type: number, minimum: 0 }
    Product:
      type: object
      required: [id]
      properties:
        id: { type: string }
        category: { $ref: "#/components/schemas/Category" }
    Category:
      type: object
      properties:
        name: { type: [string, "null"] }
        parent: { $ref: "#/components/schemas/Category" }
