paths:
  /admin/tenants:
    get:
      operationId: listTenants
      summary: Tenants that have a plan or an API key, by name
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/TenantPage"}}}
        default: {$ref: "#/components/responses/Problem"}
  /admin/tenants/{name}:
    get:
      operationId: getTenant
      summary: One tenant
      parameters:
        - $ref: "#/components/parameters/tenantName"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setTenantPlan
      summary: Set the plan that a tenant's keys follow unless they have their own
      parameters:
        - $ref: "#/components/parameters/tenantName"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TenantChange"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  parameters:
    tenantName: {name: name, in: path, required: true, schema: {type: string}}
  schemas:
    Tenant:
      type: object
      required: [name, plan, keys]
      properties:
        name: {type: string}
        plan: {type: [string, "null"], description: "Null for the default plan."}
        keys: {type: integer, description: "How many of its API keys are not revoked."}
    TenantPage:
      type: object
      required: [tenants, next_cursor]
      properties:
        tenants: {type: array, items: {$ref: "#/components/schemas/Tenant"}}
        next_cursor: {type: [string, "null"], description: "The cursor of the next page."}
    TenantChange:
      type: object
      required: [plan]
      properties:
        plan: {type: [string, "null"], description: "Null removes the tenant's plan."}
