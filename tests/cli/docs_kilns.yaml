openapi: 3.1.0
info: { title: Kilns, version: "1" }
servers:
  - url: /v2
  - url: "https://{region}.example.com"
    variables: { region: { default: north, enum: [north, south], description: Where the kiln stands } }
paths:
  /kilns:
    get:
      operationId: listKilns
      summary: List kilns
      tags: [Kilns, Workshop]
      parameters:
        - { name: ids, in: query, required: true, explode: false, example: [4, 5], x-evidence: inferred, schema: { type: array, items: { type: integer } } }
        - { name: heat, in: query, required: true, example: [low, high], x-evidence: inferred, schema: { type: array, items: { type: string } } }
        - { name: after, in: query, schema: { type: integer, maximum: 9223372036854775807 } }
      responses:
        "200":
          description: OK
          x-evidence: declared
          content:
            application/json:
              schema:
                type: object
                properties:
                  kilns: { type: array, items: { $ref: "#/components/schemas/Kiln_Store" } }
                  sealed: { type: object, additionalProperties: false }
                  notes: { type: object }
              examples:
                few: { value: { notes: { serial: 9007199254740993 } } }
                none: { summary: No kilns, value: { kilns: [] } }
    post:
      operationId: addKiln
      tags: [Kilns]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Kiln_Store" } } }
      responses:
        "200": { description: OK, x-evidence: unknown, content: { application/json: { schema: {} } } }
  /kilns/photos:
    post:
      operationId: addPhoto
      requestBody:
        content:
          application/json: { schema: { type: object } }
          multipart/form-data:
            schema:
              type: object
              required: [caption]
              properties: { caption: { type: string, example: "@home" }, photo: { type: string, format: binary } }
      responses: {}
components:
  securitySchemes:
    oauth:
      type: oauth2
      flows:
        authorizationCode:
          authorizationUrl: https://example.com/authorize
          tokenUrl: https://example.com/token
          scopes: { "kilns:fire": Light a kiln }
  schemas:
    Kiln_Store:
      type: object
      required: [id, name, initial, code, password, colour, cone, share, shelves, glazes, labels, size, twin, parts, unlisted]
      properties:
        id: { type: string, format: uuid }
        name: { type: string, minLength: 10, default: "" }
        initial: { type: string, maxLength: 1 }
        code: { type: string, pattern: "^(KL|OV)-\\d{3}[a-f]+$", minLength: 12 }
        password: { type: string, pattern: "^(?=.*[A-Z])(?=.*\\d).{8,}$" }
        colour: { allOf: [{ enum: [red, blue] }, { enum: [blue] }] }
        cone: { type: integer, exclusiveMinimum: 10, multipleOf: 4 }
        share: { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
        shelves: { type: array, minItems: 2, items: { type: integer, maximum: -1 } }
        glazes: { type: array, minItems: 2, uniqueItems: true, items: { enum: [matt, gloss] } }
        labels: { type: object, minProperties: 1, additionalProperties: { type: boolean } }
        size: { allOf: [{ type: [string, integer] }, { type: number }] }
        twin: { anyOf: [{ $ref: "#/components/schemas/Kiln_Store" }, { type: "null" }] }
        parts: { type: array, items: { $ref: "#/components/schemas/Kiln_Store" } }
        retired: false
        door: { allOf: [{ properties: { hinge: { type: string } } }, { properties: { seal: { type: string } }, additionalProperties: false }] }
