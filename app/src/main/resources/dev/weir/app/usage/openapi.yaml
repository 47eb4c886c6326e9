paths:
  /admin/usage:
    get:
      operationId: listUsage
      summary: The daily usage records of the rules that have record, from all nodes
      parameters:
        - {name: rule, in: query, schema: {type: string}}
        - {name: key, in: query, description: "A counter key, such as tenant:acme, or anonymous.", schema: {type: string}}
        - {name: from, in: query, description: "The first UTC day. Default: the first of the month of to.", schema: {type: string, format: date}}
        - {name: to, in: query, description: "The last UTC day, included. Default: the end of this month.", schema: {type: string, format: date}}
        - {name: by, in: query, description: "Any of key, day and model, or rule alone. Rows are added up over the others.", schema: {type: string, default: "key,day,model"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/UsagePage"}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  schemas:
    UsagePage:
      type: object
      required: [rows, next_cursor]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/UsageRow"}}
        next_cursor: {type: [string, "null"], description: "The cursor of the next page."}
    UsageRow:
      type: object
      required: [rule, key, day, model, requests, refused, units, unit]
      properties:
        rule: {type: string}
        key: {type: [string, "null"], description: "Null if the row adds up all counter keys."}
        day: {type: [string, "null"], format: date, description: "Null if the row adds up all days."}
        model: {type: [string, "null"], description: "Null if the row adds up all models, or the requests had none."}
        requests: {type: integer, description: "The requests that were admitted."}
        refused: {type: integer}
        units: {type: integer, description: "What was used, after refunds and settling."}
        unit: {type: string, enum: [plain, tokens, microdollars]}
