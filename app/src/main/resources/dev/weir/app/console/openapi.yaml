# The server adds info.version, and components.schemas from schemas.yaml.
openapi: 3.1.0
info:
  title: Weir admin API
  description: Served on the admin port. Responses may gain fields. An operation's x-role is the least role that may use it.
security:
  - adminToken: []
paths:
  /admin/status:
    get:
      operationId: getStatus
      summary: This node's health
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/traffic:
    get:
      operationId: getTraffic
      summary: The latest traffic
      parameters:
        - $ref: "#/components/parameters/nodes"
        - $ref: "#/components/parameters/minutes"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Traffic"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/spend:
    get:
      operationId: getSpend
      summary: The tokens and money of metered calls
      parameters:
        - $ref: "#/components/parameters/nodes"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/SpendReport"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/advice:
    get:
      operationId: getAdvice
      summary: How the limits fit the traffic
      parameters:
        - $ref: "#/components/parameters/nodes"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Advice"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/nodes:
    get:
      operationId: listNodes
      summary: The nodes that have used this database within the last hour
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Nodes"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/policy:
    get:
      operationId: getPolicy
      summary: The policy in force on this node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/callers/lookup:
    post:
      operationId: lookUpCaller
      summary: One caller's allowances, with nothing charged
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Lookup"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/callers/reset:
    post:
      operationId: resetCaller
      summary: Forget what a key has used under a rule, and end its pause. Requests in flight keep their concurrency slots.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Reset"}}}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Problem"}
  /admin/keys:
    get:
      operationId: listKeys
      summary: API keys, the newest first
      parameters:
        - {name: tenant, in: query, description: "Only the keys of exactly this tenant.", schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ApiKeys"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createKey
      summary: Make an API key
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/IssuedKey"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/keys/{id}:
    get:
      operationId: getKey
      summary: One API key
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ApiKey"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: setKeyPlan
      summary: Change a key's plan, scopes or expiry
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/KeyChange"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ApiKey"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: revokeKey
      summary: Revoke a key for good
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ApiKey"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/keys/{id}/rotate:
    post:
      operationId: rotateKey
      summary: Give a key a new secret
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/KeyRotation"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/IssuedKey"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/links:
    get:
      operationId: searchLinks
      summary: Search everybody's links
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/tag"
        - {name: disabled, in: query, schema: {type: boolean}}
        - {name: pinned, in: query, schema: {type: boolean}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Links"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/links/{id}:
    get:
      operationId: getLink
      summary: One link
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeLink
      summary: Pin or disable a link, or undo that
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LinkChange"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/links/{id}/move:
    post:
      operationId: moveLink
      summary: Point a link at another destination
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [destination_url], properties: {destination_url: {type: string, description: "The old one stays in its history."}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/links/{id}/transfer:
    post:
      operationId: transferLink
      summary: Hand a link to a workspace
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [workspace_id], properties: {workspace_id: {type: string, description: "The link's former proofs stop working."}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/openapi.json:
    get:
      operationId: getDescription
      summary: This document
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    adminToken: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    nodes: {name: nodes, in: query, description: "Whose figures: this node's, or those of all nodes on its database.", schema: {type: string, enum: [self, all], default: self}}
    minutes: {name: minutes, in: query, schema: {type: integer, minimum: 1, maximum: 15, default: 15}}
    q: {name: q, in: query, description: "Text to search for. The link that it names by id, slug or short URL comes first, and then the links of the owner that it names.", schema: {type: string}}
    tag: {name: tag, in: query, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
    cursor: {name: cursor, in: query, description: The next_cursor of the page before., schema: {type: string}}
  responses:
    Problem:
      description: >-
        401 admin_token_required, 403 role_required, 400 invalid_json, 404 not_found or links_off, 422 invalid_request,
        or 503 while the store or the database is down.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
