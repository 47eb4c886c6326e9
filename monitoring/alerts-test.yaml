# For 'promtool test rules'. Each case has series that must fire, and series that must not.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'weir_store_up{instance="a"}', values: 1x10 0x30}
      - {series: 'weir_store_up{instance="b"}', values: 1x29 0}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirStoreDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot reach its store of limits. Rules that fail open admit everything."}
  - interval: 1m
    input_series:
      - {series: 'weir_store_outages_total{instance="a"}', values: 0+1x30}
      - {series: 'weir_store_outages_total{instance="b"}', values: 7x25 8x5}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirStoreFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a keeps losing its store of limits."}
  - interval: 1m
    input_series:
      - {series: 'weir_store_saving{instance="a"}', values: 0x30}
      - {series: 'weir_store_saving{instance="b"}', values: 1x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirUsageNotSaved
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a cannot save usage to disk. A restart would forget quotas."}
  - interval: 1m
    input_series:
      - {series: 'weir_database_up{instance="a"}', values: 0x30}
      - {series: 'weir_database_up{instance="b"}', values: 1x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirDatabaseDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot reach its database. Only cached links and keys work."}
  - interval: 1m
    input_series:
      - {series: 'weir_policy_stale{instance="a"}', values: 1x30}
      - {series: 'weir_policy_stale{instance="b"}', values: 0x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirPolicyStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a has a bad policy file, and would not start again with it."}
  - interval: 1m
    input_series:
      - {series: 'weir_decisions_total{rule="tight",outcome="granted"}', values: 0+900x30}
      - {series: 'weir_decisions_total{rule="tight",outcome="limited"}', values: 0+300x30}
      - {series: 'weir_decisions_total{rule="fine",outcome="granted"}', values: 0+9000x30}
      - {series: 'weir_decisions_total{rule="fine",outcome="limited"}', values: 0+300x30}
      - {series: 'weir_decisions_total{rule="quiet",outcome="limited"}', values: 0+6x30}
      - {series: 'weir_decisions_total{rule="trial",outcome="shadow_limited"}', values: 0+900x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirRefusingMany
        exp_alerts:
          - exp_labels: {severity: warning, rule: tight}
            exp_annotations: {summary: "Rule tight refuses 25% of its requests."}
  - interval: 1m
    input_series:
      - {series: 'weir_store_evictions_total{instance="a"}', values: 0+5x30}
      - {series: 'weir_store_evictions_total{instance="b"}', values: 9x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirEvictingKeys
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is forgetting usage for lack of room. Raise --store-memory."}
  - interval: 1m
    input_series:
      - {series: 'weir_store_settlements_abandoned_total{instance="a"}', values: 0x24 3x5}
      - {series: 'weir_store_settlements_abandoned_total{instance="b"}', values: 9x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirSettlementsAbandoned
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a gave up on settlements that the store never confirmed. Callers may be charged their estimates."}
  - interval: 1m
    input_series:
      - {series: 'weir_upstream_calls_total{api="a"}', values: 0+100x30}
      - {series: 'weir_upstream_refusals_total{api="a"}', values: 0+10x30}
      - {series: 'weir_upstream_calls_total{api="b"}', values: 0+100x30}
      - {series: 'weir_upstream_refusals_total{api="b"}', values: 0+1x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirUpstreamLimited
        exp_alerts:
          - exp_labels: {severity: warning, api: a}
            exp_annotations: {summary: "a refuses 10% of calls. Weir's limit is above its own."}
  - interval: 1m
    input_series:
      - {series: 'weir_upstream_calls_total{api="a"}', values: 0+100x30}
      - {series: 'weir_upstream_failures_total{api="a"}', values: 0+10x30}
      - {series: 'weir_upstream_calls_total{api="b"}', values: 0+100x30}
      - {series: 'weir_upstream_failures_total{api="b"}', values: 0+1x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirUpstreamFailing
        exp_alerts:
          - exp_labels: {severity: critical, api: a}
            exp_annotations: {summary: "a leaves 10% of calls unanswered."}
  - interval: 1m
    input_series:
      - {series: 'weir_endpoint_up{instance="a",route="pdf",endpoint="x"}', values: 1x20 0x10}
      - {series: 'weir_endpoint_up{instance="a",route="pdf",endpoint="y"}', values: 1x29 0}
      - {series: 'weir_endpoint_up{instance="a",route="ai",endpoint="z"}', values: 1x20 0x10}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirEndpointDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, route: pdf, endpoint: x}
            exp_annotations: {summary: "a leaves x out of route pdf. Its console has the cause."}
          - exp_labels: {severity: warning, instance: a, route: ai, endpoint: z}
            exp_annotations: {summary: "a leaves z out of route ai. Its console has the cause."}
      - eval_time: 30m
        alertname: WeirRouteDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, route: ai}
            exp_annotations: {summary: "Route ai has no endpoint up on a."}
  - interval: 1m
    input_series:
      - {series: 'weir_alerts_lost_total{instance="a"}', values: 0x25 1x5}
      - {series: 'weir_alerts_lost_total{instance="b"}', values: 3x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirAlertsLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a could not deliver to its alert webhook."}
  - interval: 1m
    input_series:
      - {series: 'weir_connections_refused_total{instance="a"}', values: 0x27 40x3}
      - {series: 'weir_connections_refused_total{instance="b"}', values: 0x5 40x25}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirOutOfConnections
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is refusing new clients. Raise --max-connections, or add a node."}
  - interval: 1m
    input_series:
      - {series: 'weir_usage_lost_total{instance="a"}', values: 0x27 40x3}
      - {series: 'weir_usage_lost_total{instance="b"}', values: 0x5 40x25}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirUsageLost
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a could not write some usage records. Invoices made from them will be too low."}
  - interval: 1m
    input_series:
      - {series: 'weir_access_log_lost_total{instance="a"}', values: 0x27 40x3}
      - {series: 'weir_access_log_lost_total{instance="b"}', values: 0x5 40x25}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirAccessLogLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a dropped lines of its access log."}
  - interval: 1m
    input_series:
      - {series: 'weir_buffer_refused_total{instance="a"}', values: 0x27 40x3}
      - {series: 'weir_buffer_refused_total{instance="b"}', values: 0x5 40x25}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirOutOfBufferMemory
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is refusing requests for lack of memory. Raise --buffer-memory, or add a node."}
  - interval: 1m
    input_series:
      - {series: 'weir_policy_unknown_plans_total{instance="a"}', values: 0x27 40x3}
      - {series: 'weir_policy_unknown_plans_total{instance="b"}', values: 0x5 40x25}
    alert_rule_test:
      - eval_time: 30m
        alertname: WeirUnknownPlan
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a has callers on a plan that its policy lacks. They get the default plan."}
