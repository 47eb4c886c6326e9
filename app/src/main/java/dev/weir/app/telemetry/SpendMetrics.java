package dev.weir.app.telemetry;

import dev.weir.app.telemetry.SpendRecorder.OwnerAndModel;
import dev.weir.internal.Money;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** The meters of tokens and money, by plan and model. No label holds a tenant. */
final class SpendMetrics {
  private final MeterRegistry registry;
  private final Map<OwnerAndModel, Spend> totals;
  private final Set<OwnerAndModel> registered = new HashSet<>();

  SpendMetrics(MeterRegistry registry, SpendRecorder recorder) {
    this.registry = registry;
    this.totals = recorder.byPlanAndModel();
  }

  /** Call it before each scrape. */
  void update() {
    for (OwnerAndModel labels : totals.keySet()) {
      if (registered.add(labels)) {
        register(labels);
      }
    }
  }

  private void register(OwnerAndModel labels) {
    tokens(
        labels,
        "input",
        spend -> spend.inputTokens() - spend.cachedInputTokens() - spend.cacheWriteTokens());
    tokens(labels, "cached_input", Spend::cachedInputTokens);
    tokens(labels, "cache_write", Spend::cacheWriteTokens);
    tokens(labels, "output", Spend::outputTokens);
    counter(
            labels,
            "weir.spend.dollars",
            spend -> Money.dollars(spend.microdollars()).doubleValue())
        .description("What metered calls cost at the policy's prices")
        .register(registry);
    counter(labels, "weir.metered.calls", Spend::calls)
        .description("Calls that were charged tokens")
        .register(registry);
    counter(labels, "weir.metered.calls.estimated", Spend::estimatedCalls)
        .description("Calls that were charged an estimate, because the upstream did not say")
        .register(registry);
  }

  private void tokens(OwnerAndModel labels, String type, ToDoubleFunction<Spend> value) {
    counter(labels, "weir.tokens", value)
        .description("The tokens of metered calls")
        .tag("type", type)
        .register(registry);
  }

  private FunctionCounter.Builder<Map<OwnerAndModel, Spend>> counter(
      OwnerAndModel labels, String name, ToDoubleFunction<Spend> value) {
    return FunctionCounter.builder(
            name, totals, all -> value.applyAsDouble(all.getOrDefault(labels, Spend.NONE)))
        .tags("plan", labels.owner(), "model", labels.model());
  }
}
