Status:
  type: object
  required: [node, version, started_at, problems, store, database, upstream, routes, link_routes, links]
  properties:
    node: {type: string}
    version: {type: string}
    started_at: {type: string, format: date-time}
    problems: {type: array, items: {$ref: "#/components/schemas/Trouble"}, description: "What is wrong now. Empty if nothing is."}
    store: {$ref: "#/components/schemas/Store"}
    database: {$ref: "#/components/schemas/Database"}
    upstream: {oneOf: [{$ref: "#/components/schemas/Upstream"}, {type: "null"}], description: "Null unless the node has --upstream."}
    routes: {type: array, items: {$ref: "#/components/schemas/Route"}, description: "Each route that has endpoints, in the policy's order, and then --upstream."}
    link_routes: {type: array, items: {type: string}, description: "The name of each route to links."}
    links: {type: boolean, description: "Whether the node serves links."}

Trouble:
  type: object
  required: [type, summary]
  properties:
    type: {type: string, description: "An alert's type, such as store.down, or upstream.failed."}
    summary: {type: string}

Store:
  type: object
  description: Its counts are of this node's memory.
  required: [kind, shared, up, keys, bytes, evictions, waiters]
  properties:
    kind: {type: string, enum: [memory, redis, database]}
    shared: {type: boolean, description: "Whether other nodes count in it too."}
    up: {type: boolean}
    keys: {type: integer}
    bytes: {type: integer}
    evictions: {type: integer}
    waiters: {type: integer}

Database:
  type: object
  required: [shared, up]
  properties:
    shared: {type: boolean, description: "Whether it is PostgreSQL."}
    up: {type: boolean}

Upstream:
  type: object
  description: Counts since this node started.
  required: [api, calls, refusals, failures]
  properties:
    api: {type: string}
    calls: {type: integer}
    refusals: {type: integer}
    failures: {type: integer}

Route:
  type: object
  description: Counts are of this node's attempts.
  required: [name, checked, calls, refusals, failures, fallbacks, endpoints]
  properties:
    name: {type: string}
    checked: {type: boolean, description: "Whether it has active health checks."}
    calls: {type: integer}
    refusals: {type: integer}
    failures: {type: integer}
    fallbacks: {type: integer, description: "Calls that went to a fallback instead."}
    endpoints: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}

Endpoint:
  type: object
  required: [name, host, up, in_flight, cause]
  properties:
    name: {type: string, description: "Its address and port, or the host's name and port while that has no address."}
    host: {type: string, description: "As the route's URL has it."}
    up: {type: boolean}
    in_flight: {type: integer}
    cause: {type: [string, "null"], description: "Why it is down."}

Nodes:
  type: object
  required: [nodes]
  properties:
    nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}

Node:
  type: object
  required: [name, port, self, state, version, version_differs, policy, policy_differs, started_at, seconds_ago, problems]
  properties:
    name: {type: string}
    port: {type: integer, description: "Its public port."}
    self: {type: boolean, description: "Whether it is the node that answers."}
    state: {type: string, enum: [running, quiet, stopped], description: "A quiet node has sent no heartbeat for 30 s, and did not stop cleanly."}
    version: {type: string}
    version_differs: {type: boolean, description: "From that of most running nodes."}
    policy: {type: string, description: "A fingerprint of the policy in force, which comments and layout do not change."}
    policy_differs: {type: boolean}
    started_at: {type: string, format: date-time}
    seconds_ago: {type: integer, description: "Since its last heartbeat."}
    problems: {type: array, items: {type: string}}

Coverage:
  type: object
  required: [nodes, complete]
  properties:
    nodes: {type: integer, description: "How many nodes the figures are from."}
    complete: {type: boolean, description: "False if other nodes' figures could not be read, as while the database is down."}

RecentRefusal:
  type: object
  required: [rule, key, refused, seconds_ago]
  properties:
    rule: {type: string}
    key: {type: string, description: "What the rule counted the caller as."}
    refused: {type: integer}
    seconds_ago: {type: integer}

Traffic:
  type: object
  required: [from, step_seconds, rules, most_refused_callers, most_refused_routes, coverage]
  properties:
    coverage: {$ref: "#/components/schemas/Coverage"}
    from: {type: string, format: date-time, description: "When the first step of each series began."}
    step_seconds: {type: integer}
    rules: {type: array, items: {$ref: "#/components/schemas/RuleTraffic"}, description: "The most refused first."}
    most_refused_callers: {type: array, items: {$ref: "#/components/schemas/RefusedCaller"}, description: "Up to 10 of enforced rules, and then up to 10 of shadow rules."}
    most_refused_routes: {type: array, items: {$ref: "#/components/schemas/RefusedRoute"}}

RuleTraffic:
  type: object
  description: Totals include the step under way, and series do not.
  required: [rule, shadow, admitted, refused, unchecked, admitted_by_step, refused_by_step]
  properties:
    rule: {type: string}
    shadow: {type: boolean, description: "If true, its refusals were not enforced."}
    admitted: {type: integer}
    refused: {type: integer}
    unchecked: {type: integer, description: "Those of the admitted for which the store gave no answer."}
    admitted_by_step: {type: array, items: {type: integer}}
    refused_by_step: {type: array, items: {type: integer}}

RefusedCaller:
  type: object
  required: [key, plan, rule, shadow, limit, cause, refused, seconds_ago]
  properties:
    key: {type: string}
    plan: {type: string}
    rule: {type: string}
    shadow: {type: boolean}
    limit: {type: string, description: "The limit with the longest wait."}
    cause: {type: string, enum: [limited, paused, banned, unreachable, store_failed]}
    refused: {type: integer, description: "Never too high. It can be too low when many callers are refused."}
    seconds_ago: {type: integer, description: "Since the last refusal, to a step."}

RefusedRoute:
  type: object
  required: [route, rule, shadow, refused]
  properties:
    route: {type: string, description: "The pattern that matched, or the path under a pattern that ends in **. Empty for a claim by name."}
    rule: {type: string}
    shadow: {type: boolean}
    refused: {type: integer}

SpendReport:
  type: object
  description: Each list has the 20 largest spenders, and then the rest as (other).
  required: [since, total, tenants, plans, models, coverage]
  properties:
    coverage: {$ref: "#/components/schemas/Coverage"}
    since: {type: string, format: date-time, description: "When the first of the nodes started."}
    total: {$ref: "#/components/schemas/Spend"}
    tenants: {type: array, items: {$ref: "#/components/schemas/Spend"}}
    plans: {type: array, items: {$ref: "#/components/schemas/Spend"}}
    models: {type: array, items: {$ref: "#/components/schemas/Spend"}}

Spend:
  type: object
  required: [calls, estimated_calls, unpriced_calls, input_tokens, cached_input_tokens, cache_write_tokens, output_tokens, microdollars]
  properties:
    name: {type: string, description: "The tenant, plan or model, or (none). The total has no name."}
    calls: {type: integer}
    estimated_calls: {type: integer, description: "Those that were charged an estimate."}
    unpriced_calls: {type: integer, description: "Those whose model has no price."}
    input_tokens: {type: integer, description: "The whole input, cached parts included."}
    cached_input_tokens: {type: integer}
    cache_write_tokens: {type: integer}
    output_tokens: {type: integer}
    microdollars: {type: integer, description: "Millionths of a dollar."}
    models: {type: array, items: {$ref: "#/components/schemas/Spend"}, description: "A tenant's or a plan's spend, by model."}

Advice:
  type: object
  required: [since, rules, coverage]
  properties:
    coverage: {$ref: "#/components/schemas/Coverage"}
    since: {type: string, format: date-time, description: "This node's start, or the earliest of the rules' own times."}
    rules: {type: array, items: {$ref: "#/components/schemas/RuleAdvice"}}

RuleAdvice:
  type: object
  required: [rule, since, limits, most_refused_callers, most_refused_routes]
  properties:
    since: {type: string, format: date-time, description: "The first request since the rule last changed."}
    rule: {type: string}
    limits: {type: array, items: {$ref: "#/components/schemas/LimitAdvice"}}
    most_refused_callers: {type: array, items: {$ref: "#/components/schemas/Count"}}
    most_refused_routes: {type: array, items: {$ref: "#/components/schemas/Count"}}

LimitAdvice:
  type: object
  required: [limit, capacity, plans, callers, callers_over, sampled, peak, verdict, reason, limit_for_95, limit_for_99, curve]
  properties:
    limit: {type: string}
    capacity: {type: integer}
    plans: {type: array, items: {type: string}}
    callers: {type: integer}
    callers_over: {type: integer}
    sampled: {type: boolean, description: "Whether the figures come from a fair sample of the callers."}
    peak: {$ref: "#/components/schemas/Peak"}
    verdict: {type: string, enum: [right, too_tight, too_loose, one_route, too_few]}
    reason: {type: string}
    limit_for_95: {type: [string, "null"], description: "The lowest limit that leaves 95% of callers untouched, if that can be told."}
    limit_for_99: {type: [string, "null"]}
    curve: {type: array, items: {$ref: "#/components/schemas/CurveStep"}}

Peak:
  type: object
  description: The most that each caller asked for, across callers.
  required: [median, p95, p99, max]
  properties:
    median: {type: integer}
    p95: {type: integer}
    p99: {type: integer}
    max: {type: integer}

CurveStep:
  type: object
  required: [amount, untouched]
  properties:
    amount: {type: integer}
    untouched: {type: number, description: "The share of callers that this amount leaves untouched."}

Count:
  type: object
  required: [name, refused]
  properties:
    name: {type: string}
    refused: {type: integer}

Policy:
  type: object
  required: [source, plans, rules, warnings, reload_failure, text]
  properties:
    source: {type: string}
    plans: {type: array, items: {type: string}, description: "The first is the default."}
    rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
    warnings: {type: array, items: {type: string}}
    reload_failure: {type: [string, "null"], description: "Why the file as it stands is not in force."}
    text: {type: string, description: "YAML, without what could be a secret."}

Rule:
  type: object
  required: [name, shadow, on_demand, methods, hosts, paths, models, scopes, cost, per, limits, queue, ban, on_store_failure]
  properties:
    name: {type: string}
    shadow: {type: boolean}
    on_demand: {type: boolean}
    methods: {type: array, items: {type: string}}
    hosts: {type: array, items: {type: string}}
    paths: {type: array, items: {type: string}}
    models: {type: array, items: {type: string}}
    scopes: {type: array, items: {type: string}, description: "A caller needs them all."}
    cost: {type: string, description: "A number, or where the cost comes from, such as tokens."}
    per: {type: array, items: {$ref: "#/components/schemas/RuleEntry"}}
    limits: {type: array, items: {$ref: "#/components/schemas/RuleEntry"}}
    queue:
      type: [object, "null"]
      description: Null for a rule with no wait.
      required: [max_wait, priority, fair]
      properties:
        max_wait: {type: string}
        priority: {type: array, items: {type: string}}
        fair: {type: array, items: {type: string}}
    ban: {type: [string, "null"], description: "The rule's ban, in words."}
    on_store_failure: {type: string, enum: [allow, deny, local]}

RuleEntry:
  type: object
  required: [who, values]
  properties:
    who: {type: string, description: "A plan, one caller, or default."}
    values: {type: array, items: {type: string}}

Lookup:
  type: object
  required: [caller]
  properties:
    caller: {type: string, description: "An address, an API key or its id, or a counted key such as user:42."}
    plan: {type: [string, "null"]}
    tenant: {type: [string, "null"], description: "For a user. An API key has its own."}

Standing:
  type: object
  required: [key, plan, plan_assumed, other_plans, tenant, api_key, allowances, recent_refusals]
  properties:
    other_plans: {type: array, items: {type: string}, description: "Further plans whose callers are counted under this key."}
    tenant: {type: [string, "null"]}
    recent_refusals: {type: array, items: {$ref: "#/components/schemas/RecentRefusal"}, description: "In the last 15 minutes on any node, the latest first."}
    key: {type: string}
    plan: {type: string}
    plan_assumed: {type: boolean, description: "Nothing told the plan, so it is the default one."}
    api_key: {oneOf: [{$ref: "#/components/schemas/ApiKey"}, {type: "null"}]}
    allowances: {type: array, items: {$ref: "#/components/schemas/Allowance"}}

Allowance:
  type: object
  required: [rule, shadow, banned, key, limits]
  properties:
    rule: {type: string}
    shadow: {type: boolean}
    banned: {type: boolean, description: "Whether the rule has banned this caller. Its limits then read as paused."}
    key: {type: string, description: "What the rule counts this caller as, such as its tenant."}
    limits: {type: array, items: {$ref: "#/components/schemas/Usage"}}

Usage:
  type: object
  description: Under a limit that starts with $, amounts are millionths of a dollar.
  required: [limit, concurrent, capacity, used, remaining, reset_after, refused, paused]
  properties:
    concurrent: {type: boolean, description: "Whether it limits requests in flight, which a reset does not end."}
    limit: {type: string}
    capacity: {type: [integer, "null"], description: "Null if unlimited."}
    used: {type: integer}
    remaining: {type: [integer, "null"]}
    reset_after: {type: integer, description: "Seconds until more becomes available."}
    refused: {type: boolean, description: "Whether it would refuse a request now."}
    paused: {type: boolean}

Reset:
  type: object
  required: [rule, key]
  properties:
    rule: {type: string}
    key: {type: string, description: "The key of an allowance."}

ApiKey:
  type: object
  required: [id, name, plan, tenant, tenant_plan, scopes, status, created_at, expires_at, last_used_at, grace_ends_at, revoked_at]
  properties:
    id: {type: string}
    name: {type: [string, "null"]}
    plan: {type: [string, "null"], description: "Its own plan. Null if it follows tenant_plan, or else the default plan."}
    tenant: {type: [string, "null"]}
    tenant_plan: {type: [string, "null"]}
    scopes: {type: array, items: {type: string}}
    status: {type: string, enum: [active, expired, revoked]}
    created_at: {type: string, format: date-time}
    expires_at: {type: [string, "null"], format: date-time}
    last_used_at: {type: [string, "null"], format: date-time, description: "To within a minute."}
    grace_ends_at: {type: [string, "null"], format: date-time, description: "Until when a secret that was rotated out still works."}
    revoked_at: {type: [string, "null"], format: date-time}

ApiKeys:
  type: object
  required: [keys, next_cursor]
  properties:
    keys: {type: array, items: {$ref: "#/components/schemas/ApiKey"}}
    next_cursor: {type: [string, "null"], description: "The cursor of the next page."}

NewKey:
  type: object
  properties:
    name: {type: [string, "null"]}
    plan: {type: [string, "null"]}
    tenant: {type: [string, "null"]}
    scopes: {type: [array, "null"], items: {type: string}}
    expires: {type: [string, "null"], description: "A length of time such as 90d, a date, an RFC 3339 time, or never."}

IssuedKey:
  type: object
  required: [key, api_key]
  properties:
    key: {type: string, description: "The key itself, which is shown only here."}
    api_key: {$ref: "#/components/schemas/ApiKey"}

KeyChange:
  type: object
  description: A field that is left out stays as it is, and null removes its value.
  properties:
    plan: {type: [string, "null"]}
    scopes: {type: [array, "null"], items: {type: string}}
    expires: {type: [string, "null"], description: "A length of time such as 90d, a date, an RFC 3339 time, or never."}

KeyRotation:
  type: object
  properties:
    grace: {type: [string, number, "null"], description: "How long the old secret goes on working, such as 7d, or in seconds. By default it stops at once."}
    expires: {type: [string, "null"], description: "A length of time such as 90d, a date, an RFC 3339 time, or never."}

Link:
  type: object
  required: [id, slug, domain, title, destination_url, tags, status, pinned, clicks, account, created_at]
  properties:
    id: {type: string}
    slug: {type: [string, "null"]}
    domain: {type: [string, "null"], description: "Its host, or null if it follows the first public URL."}
    title: {type: [string, "null"]}
    destination_url: {type: string}
    tags: {type: array, items: {type: string}}
    status: {type: string, enum: [active, scheduled, expired, exhausted, deleted, disabled]}
    pinned: {type: boolean}
    clicks: {type: integer}
    account: {type: [string, "null"], description: "The tenant or key that owns it."}
    workspace_id: {type: [string, "null"], description: "The workspace that owns it."}
    created_at: {type: string, format: date-time}

Links:
  type: object
  required: [links, next_cursor]
  properties:
    links: {type: array, items: {$ref: "#/components/schemas/Link"}}
    next_cursor: {type: [string, "null"], description: "The cursor of the next page."}

LinkChange:
  type: object
  description: At least one is needed.
  properties:
    pinned: {type: [boolean, "null"]}
    disabled: {type: [boolean, "null"]}

Problem:
  type: object
  required: [type, title, status, code, detail, retryable]
  properties:
    type: {type: string}
    title: {type: string}
    status: {type: integer}
    code: {type: string}
    detail: {type: string}
    retryable: {type: boolean}
    retry_after: {type: integer}
    request_id: {type: string, description: The request's X-Request-Id.}
    field: {type: [string, "null"], description: "With invalid_request, the field at fault."}
