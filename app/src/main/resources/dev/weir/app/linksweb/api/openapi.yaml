openapi: 3.1.0
info:
  title: Weir links
  summary: Short links for callers that retry and forget.
  description: >-
    The same request gives the same link. A taken slug is a 200 with options that are ready to send,
    and no route answers 409. Every error is a Problem, whose `retryable` says whether trying again
    can help. /llms.txt is a short guide.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{}, {bearerKey: []}, {headerKey: []}]

paths:
  /api/links:
    post:
      operationId: create_link
      summary: Make a link, or get back the one that this owner has for the destination
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewLink"}}}
      responses:
        "200": {$ref: "#/components/responses/Outcome", description: "`existing` or `slug_taken`."}
        "201": {$ref: "#/components/responses/Outcome", description: "`created`, `suffixed` or `reclaimed`."}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: list_links
      summary: List the caller's links, newest first
      description: Needs an API key, or X-Owner-Hint for soft-owned links.
      parameters:
        - {$ref: "#/components/parameters/OwnerHint"}
        - {name: q, in: query, description: "Words to find in the slug, title, tags or destination; or the id or short URL of a link.", schema: {type: string}}
        - {name: tag, in: query, description: Only links with this tag., schema: {type: string}}
        - {name: destination_url, in: query, description: Only links to this destination., schema: {type: string}}
        - {name: cursor, in: query, description: The next_cursor of the page before., schema: {type: string}}
        - {name: limit, in: query, description: Links on a page., schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/batch:
    post:
      operationId: create_links
      summary: Make up to 1,000 links, with a result for each
      description: Each link is made, and counted against the limits, as its own POST /api/links would be. One that fails does not undo the others.
      parameters:
        - {$ref: "#/components/parameters/OwnerHint"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewLinks"}}}
      responses:
        "200":
          description: The results, even if every link failed.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchResults"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/{id}:
    parameters:
      - {$ref: "#/components/parameters/Id"}
      - {$ref: "#/components/parameters/ManageSecret"}
      - {$ref: "#/components/parameters/OwnerHint"}
    get:
      operationId: get_link
      summary: Read a link
      responses:
        "200":
          description: The link.
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: update_link
      summary: Change a link
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
      responses:
        "200": {$ref: "#/components/responses/Outcome", description: "With `slug_taken` as the outcome, nothing was changed."}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: delete_link
      summary: Delete a link, whose URLs then answer 410
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {description: "Deleted, now or earlier."}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/{id}/stats:
    get:
      operationId: get_stats
      summary: Count a link's clicks
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ManageSecret"}
        - {$ref: "#/components/parameters/OwnerHint"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Zone"}
      responses:
        "200":
          description: The counts, which trail the clicks by up to a second.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/stats:
    get:
      operationId: total_stats
      summary: Add up the clicks on the caller's links
      description: Counts the links that GET /api/links lists.
      parameters:
        - {$ref: "#/components/parameters/OwnerHint"}
        - {name: tag, in: query, description: Only links with this tag., schema: {type: string}}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Zone"}
      responses:
        "200":
          description: The sums.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/{id}/tokens:
    post:
      operationId: create_token
      summary: Get a token that is good for 15 minutes on this link
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ManageSecret"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: {owner_hint: {$ref: "#/components/schemas/ProvingHint"}}
      responses:
        "201":
          description: The token.
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/{id}/qr.svg:
    get:
      operationId: get_qr_svg
      summary: Draw the permanent URL as a QR code in SVG
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {description: The image., content: {image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/links/{id}/qr.png:
    get:
      operationId: get_qr_png
      summary: Draw the permanent URL as a QR code in PNG
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {description: The image., content: {image/png: {}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/slugs/{slug}:
    get:
      operationId: check_slug
      summary: Tell whether a slug is free, held or dormant
      parameters:
        - {name: slug, in: path, required: true, description: "The name, without a slash.", schema: {type: string}}
        - {name: domain, in: query, description: One of this server's hosts. Leave it out for the default., schema: {type: string}}
        - {$ref: "#/components/parameters/OwnerHint"}
      responses:
        "200":
          description: The state of the slug.
          content: {application/json: {schema: {$ref: "#/components/schemas/Slug"}}}
        default: {$ref: "#/components/responses/Problem"}

  /{name}:
    get:
      operationId: follow_link
      summary: Follow a link, which counts as a click
      parameters:
        - {name: name, in: path, required: true, description: A slug or an id., schema: {type: string}}
        - {name: X-Link-Password, in: header, description: "The password of a link that has one. A client that follows the redirect may send it on, so prefer the POST.", schema: {type: string}}
      responses:
        "302":
          description: The redirect, which is never cached.
          headers:
            Location: {required: true, description: The destination., schema: {type: string}}
            Link: {required: true, description: 'The permanent URL, as rel="canonical".', schema: {type: string}}
        default:
          description: 404 `not_found` or `not_started`, 410 `gone`, 403 `password_required` or `wrong_password`, or 403 `destination_withheld` for a bot on a link with max_clicks.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            text/html: {}
    post:
      operationId: unlock_link
      summary: Follow a link that has a password
      parameters:
        - {name: name, in: path, required: true, description: A slug or an id., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, required: [password], properties: {password: {type: string}}}
      responses:
        "303":
          description: The redirect, which is never cached.
          headers:
            Location: {required: true, description: The destination., schema: {type: string}}
        default:
          description: As for a GET, or 429 after too many wrong passwords.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            text/html: {}

components:
  securitySchemes:
    bearerKey: {type: http, scheme: bearer, description: "An API key, which starts with weir_."}
    headerKey: {type: apiKey, in: header, name: X-API-Key}

  parameters:
    Id: {name: id, in: path, required: true, description: "The link's id, which ends its permanent_url.", schema: {type: string}}
    ManageSecret: {name: X-Manage-Secret, in: header, description: "The link's manage_secret, or a token, as proof of ownership.", schema: {type: string}}
    OwnerHint: {name: X-Owner-Hint, in: header, description: The owner_hint that links were made with., schema: {type: string}}
    From: {name: from, in: query, description: "The first day, such as 2030-05-01, or a time with its offset. Default: the day the (oldest) link was made, at most a year ago.", schema: {type: string}}
    To: {name: to, in: query, description: "The last day, or a time with its offset. Default: today.", schema: {type: string}}
    Zone: {name: tz, in: query, description: "The zone that cuts the days, such as Europe/Paris.", schema: {type: string, default: UTC}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        A random value for this write. For 24 hours, a retry with it gets the first answer again.
        With 20 characters or more, that includes the secret.
      schema: {type: string}

  responses:
    Outcome:
      description: What came of the request.
      headers:
        Idempotent-Replayed: {description: Sent with a repeat of an earlier answer., schema: {type: string, const: "true"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}
    Problem:
      description: An error.
      headers:
        x-should-retry: {required: true, description: "The same as `retryable`, but false after a wait that the client should not sleep through.", schema: {type: string, enum: ["true", "false"]}}
        Retry-After: {description: Seconds to wait., schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
