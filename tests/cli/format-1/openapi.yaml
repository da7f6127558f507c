openapi: "3.1.0"
x-oas-extract:
  format: 1
  medusa: "2.23.1"
  base: none
info:
  title: shop
  version: "0.0.0"
servers:
  - url: "http://localhost:9000"
tags:
  - name: Admin Desks
  - name: Admin Margins
  - name: Store Brands
paths:
  /admin/desks:
    get:
      operationId: get_admin_desks
      summary: List desks
      tags:
        - Admin Desks
      x-origin: back-office
      x-source: src/api/admin/desks/route.ts
      x-actors:
        - user
      security:
        - jwt_token: []
        - cookie_auth: []
        - secret_key: []
      responses:
        "200":
          description: OK
          x-evidence: inferred
          content:
            application/json:
              schema:
                type: object
                required:
                  - pong
                properties:
                  pong:
                    type: boolean
        "401":
          description: Unauthorized
          x-evidence: enforced
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorMessage"
  /admin/margins:
    get:
      operationId: get_admin_margins
      summary: List margins
      tags:
        - Admin Margins
      x-origin: custom
      x-source: src/api/admin/margins/route.ts
      x-actors:
        - user
      security:
        - jwt_token: []
        - cookie_auth: []
        - secret_key: []
      responses:
        "200":
          description: OK
          x-evidence: declared
          content:
            application/json:
              schema:
                type: object
                required:
                  - it
                properties:
                  it:
                    $ref: "#/components/schemas/Margin"
        "401":
          description: Unauthorized
          x-evidence: enforced
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorMessage"
  /store/brands:
    get:
      operationId: get_store_brands
      summary: List brands
      tags:
        - Store Brands
      x-origin: custom
      x-source: src/api/store/brands/route.ts
      x-actors:
        - customer
      security:
        - publishable_key: []
        - jwt_token: []
          publishable_key: []
        - cookie_auth: []
          publishable_key: []
      responses:
        "200":
          description: OK
          x-evidence: declared
          content:
            application/json:
              schema:
                type: object
                required:
                  - it
                properties:
                  it:
                    $ref: "#/components/schemas/Brand"
        "400":
          description: Bad Request
          x-evidence: enforced
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MedusaError"
components:
  schemas:
    Brand:
      type: object
      required:
        - name
      properties:
        name:
          type: string
    ErrorMessage:
      type: object
      required:
        - message
      properties:
        message:
          type: string
    Margin:
      type: object
      required:
        - percent
      properties:
        percent:
          type: number
    MedusaError:
      type: object
      required:
        - type
        - message
      properties:
        type:
          type: string
        message:
          type: string
        code:
          type: string
  securitySchemes:
    cookie_auth:
      type: apiKey
      in: cookie
      name: connect.sid
      description: "The cookie that `POST /auth/session` sets."
    jwt_token:
      type: http
      scheme: bearer
      description: "A token from an `/auth` route."
    publishable_key:
      type: apiKey
      in: header
      name: x-publishable-api-key
      description: A publishable API key. It names the sales channels, and is no login.
    secret_key:
      type: http
      scheme: basic
      description: A secret API key as the user name, with no password.
