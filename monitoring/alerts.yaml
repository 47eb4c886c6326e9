# Prometheus alert rules for Weir. Add this file to rule_files.
groups:
  - name: weir
    rules:
      - alert: WeirStoreDown
        expr: weir_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its store of limits. Rules that fail open admit everything."

      - alert: WeirStoreFlapping
        expr: increase(weir_store_outages_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing its store of limits."

      - alert: WeirUsageNotSaved
        expr: weir_store_saving == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot save usage to disk. A restart would forget quotas."

      - alert: WeirDatabaseDown
        expr: weir_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database. Only cached links and keys work."

      - alert: WeirPolicyStale
        expr: weir_policy_stale == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a bad policy file, and would not start again with it."

      - alert: WeirRefusingMany
        expr: |
          sum by (job, rule) (rate(weir_decisions_total{outcome=~"limited|unreachable"}[5m]))
            / sum by (job, rule) (rate(weir_decisions_total[5m])) > 0.1
          and sum by (job, rule) (rate(weir_decisions_total{outcome=~"limited|unreachable"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Rule {{ $labels.rule }} refuses {{ $value | humanizePercentage }} of its requests."

      - alert: WeirOutOfConnections
        expr: rate(weir_connections_refused_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing new clients. Raise --max-connections, or add a node."

      - alert: WeirEvictingKeys
        expr: rate(weir_store_evictions_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is forgetting usage for lack of room. Raise --store-memory."

      - alert: WeirSettlementsAbandoned
        expr: increase(weir_store_settlements_abandoned_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gave up on settlements that the store never confirmed. Callers may be charged their estimates."

      - alert: WeirUpstreamLimited
        expr: |
          sum by (job, api, route) (rate(weir_upstream_refusals_total[5m]))
            / sum by (job, api, route) (rate(weir_upstream_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.api }} refuses {{ $value | humanizePercentage }} of calls. Weir's limit is above its own."

      - alert: WeirUpstreamFailing
        expr: |
          sum by (job, api, route) (rate(weir_upstream_failures_total[5m]))
            / sum by (job, api, route) (rate(weir_upstream_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.api }} leaves {{ $value | humanizePercentage }} of calls unanswered."

      - alert: WeirEndpointDown
        expr: avg_over_time(weir_endpoint_up[2m]) < 0.5 and weir_endpoint_up
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} leaves {{ $labels.endpoint }} out of route {{ $labels.route }}. Its console has the cause."

      - alert: WeirRouteDown
        expr: max by (job, instance, route) (weir_endpoint_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Route {{ $labels.route }} has no endpoint up on {{ $labels.instance }}."

      - alert: WeirAlertsLost
        expr: increase(weir_alerts_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not deliver to its alert webhook."

      - alert: WeirUsageLost
        expr: increase(weir_usage_lost_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} could not write some usage records. Invoices made from them will be too low."

      - alert: WeirAccessLogLost
        expr: increase(weir_access_log_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} dropped lines of its access log."

      - alert: WeirOutOfBufferMemory
        expr: rate(weir_buffer_refused_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing requests for lack of memory. Raise --buffer-memory, or add a node."

      - alert: WeirUnknownPlan
        expr: increase(weir_policy_unknown_plans_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has callers on a plan that its policy lacks. They get the default plan."
