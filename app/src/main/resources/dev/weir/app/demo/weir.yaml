plans: [free, pro]

routes:
  models:
    path: /ai/**
    strip: /ai
    to: SAMPLE_UPSTREAM
    headers: {Authorization: "Bearer ${PROVIDER_KEY}"}
    hide-caller: true
  links: {path: /go/**, strip: /go, to: links}
  api: {to: SAMPLE_UPSTREAM}

prices: # dollars for a million tokens
  sample-large: {input: 5, output: 25}
  sample-small: {input: 0.50, output: 2}

responses: {usage-path: /v1/usage}

rules:
  rate:
    path: /v1/**
    limit: {anonymous: 10/min, free: 60/min burst 10, pro: 600/min}
  quota:
    path: /v1/**
    per: tenant
    limit: {anonymous: 1000/month, free: 10000/month, pro: 1000000/month}
    refund-on: 5xx
    record: true
  tokens:
    path: /ai/**
    per: [tenant, model]
    limit: {default: 20000/min, pro: 200000/min}
    cost: tokens
  budget:
    path: /ai/**
    per: tenant
    limit: {default: $5/month, pro: $500/month}
    cost: price
    record: true
  links: {path: /go/**, limit: 600/min}
