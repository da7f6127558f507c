# A small stand-in for Medusa's published admin document, with the same quirks.
openapi: 3.0.0
info: { title: Admin, version: 2.0.0 }
x-kept: at the root
tags:
  - name: Currencies
    description: What an admin does with currencies.
    x-associatedSchema: { $ref: "#/components/schemas/Currency" }
paths:
  /admin/currencies:
    get:
      operationId: GetCurrencies
      summary: List Currencies
      tags: [Currencies]
      x-codeSamples: [{ lang: Shell, source: curl it }]
      security: [{ jwt_token: [] }]
      parameters:
        - { name: q, in: query, description: Words to look for., schema: { type: string } }
        - { name: made_up, in: query, schema: { type: object } }
      responses:
        200:
          description: OK
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CurrencyList" }
  /admin/customer-groups:
    post:
      operationId: PostCustomerGroups
      summary: Create Customer Group
      description: Published prose.
      requestBody:
        content:
          application/json:
            example: { name: VIP }
            schema:
              type: object
              properties:
                name: { type: string, description: What the group is called., example: 7 }
                made_up: { type: string }
      responses:
        200: { description: OK }
  /admin/never-served/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: GetNeverServed
      responses:
        200: { description: OK }
  /admin/currencies/{id}:
    get:
      parameters: [{ name: id, in: path, required: true, description: Which one., schema: { type: string } }]
      responses:
        200:
          description: The currency.
          content:
            application/json:
              example: { currency: 7 }
              schema: { properties: { currency: { $ref: "#/components/schemas/Currency" } } }
  /auth/session:
    delete:
      operationId: DeleteSession
      description: Logs a user out.
      responses:
        200:
          description: OK
          content: { application/json: { schema: { type: string } } }
  /auth/user/{auth_provider}:
    post:
      operationId: PostActor
      summary: Authenticate User
      parameters: [{ name: auth_provider, in: path, required: true, schema: { type: string } }]
      responses:
        200: { description: OK }
components:
  schemas:
    Currency:
      type: object
      properties:
        code: { type: string, example: usd }
        margin: { type: number, nullable: true, minimum: 0, exclusiveMinimum: true }
        problem: { $ref: "#/components/schemas/Problem", description: Beside a reference. }
    CurrencyList:
      type: array
      items: { $ref: "#/components/schemas/Currency" }
    Problem: { type: string }
    Unused: { type: boolean }
  securitySchemes:
    jwt_token: { type: http, scheme: bearer }
