openapi: 3.0.3
info: { title: Pets, version: "1" }
servers: [{ url: "https://{region}.example.com/", variables: { region: { default: eu } } }]
security: [{ key: [] }]
paths:
  /shops/{shop}/pets:
    parameters: [{ name: shop, in: path, required: true, schema: { type: string } }]
    get: { responses: {} }
    post:
      operationId: addPet
      description: >
        Adds **one** <b>pet</b>. See [the guide](https://example.com/guide), [a script](javascript:void(0)),
        [a file](/pets.txt) and ![a cat](https://example.com/cat.png).
      x-codeSamples: [{ lang: Python, source: add_pet() }]
      x-nested-query:
        type: object
        properties: { born: { $ref: "#/components/x-query-schemas/Filter" } }
      parameters:
        - $ref: "#/components/parameters/born_gte"
        - { name: "born[$in][]", in: query, schema: { type: array, items: { type: string } } }
        - { name: fields, in: query, schema: { type: string }, x-default-fields: "id,*owner" }
      requestBody:
        content:
          application/json:
            schema:
              oneOf: [{ $ref: "#/components/schemas/Cat" }, { $ref: "#/components/schemas/Dog" }]
              discriminator: { propertyName: kind, mapping: { dog: "#/components/schemas/Dog" } }
      responses:
        "204": { description: Added }
        "404": { $ref: "#/components/responses/NotFound" }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: x-key }
  parameters:
    born_gte: { name: "born[$gte]", in: query, schema: { type: string, format: date } }
  responses:
    NotFound:
      description: No such shop
      content: { application/json: { schema: { properties: { reason: { type: string, description: Why not } } } } }
  x-query-schemas:
    Filter: { type: object, properties: { $ilike: { type: string } } }
  schemas:
    Cat:
      type: object
      required: [kind, name]
      properties:
        kind: { type: string, enum: [cat] }
        name: { type: string, example: "O'Malley" }
        coat: { type: string, enum: [tabby, black] }
        lives: { type: integer, default: 9, minimum: 0, exclusiveMinimum: true }
        mother: { nullable: true, allOf: [{ $ref: "#/components/schemas/Cat" }] }
    Dog: { type: object, properties: { kind: { type: string } } }
    Loop: { allOf: [{ $ref: "#/components/schemas/Loop" }] }
