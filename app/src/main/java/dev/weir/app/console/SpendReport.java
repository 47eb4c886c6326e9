package dev.weir.app.console;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.weir.app.console.SpendTotals.Total;
import dev.weir.app.nodes.NodeRegistry.Coverage;
import dev.weir.app.telemetry.Spend;
import dev.weir.app.telemetry.SpendRecorder;
import dev.weir.app.telemetry.SpendRecorder.OwnerAndModel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@link SpendTotals}, as the admin API returns them. */
record SpendReport(
    String since,
    Spend total,
    List<Row> tenants,
    List<Row> plans,
    List<Row> models,
    Coverage coverage) {
  private static final int MAX_NAMED_ROWS = 20;
  static final Comparator<Spend> LARGEST_FIRST =
      Comparator.comparingLong(Spend::microdollars)
          .thenComparingLong(spend -> spend.inputTokens() + spend.outputTokens())
          .reversed();

  /** A tenant's or a plan's row has its own rows by model. */
  record Row(
      String name,
      @JsonUnwrapped Spend spend,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Row> models) {}

  static SpendReport of(SpendTotals totals, Coverage coverage) {
    return new SpendReport(
        Instant.ofEpochMilli(totals.since()).toString(),
        sum(totals.plans()),
        owners(totals.tenants()),
        owners(totals.plans()),
        models(totals.plans()),
        coverage);
  }

  private static List<Row> owners(List<Total> totals) {
    return rows(totals, OwnerAndModel::owner, SpendReport::models);
  }

  private static List<Row> models(Collection<Total> totals) {
    return rows(totals, OwnerAndModel::model, own -> List.of());
  }

  /** The largest spenders, and then all the rest in one row, so that the rows add up. */
  private static List<Row> rows(
      Collection<Total> totals,
      Function<OwnerAndModel, String> nameOf,
      Function<List<Total>, List<Row>> breakDown) {
    Map<String, List<Total>> groups =
        totals.stream()
            .collect(groupingBy(total -> nameOf.apply(total.name()), HashMap::new, toList()));
    List<Row> largest =
        groups.entrySet().stream()
            .filter(group -> !group.getKey().equals(SpendRecorder.OTHER))
            .map(group -> new Row(group.getKey(), sum(group.getValue()), List.of()))
            .sorted(Comparator.comparing(Row::spend, LARGEST_FIRST).thenComparing(Row::name))
            .limit(MAX_NAMED_ROWS)
            .toList();
    List<Row> rows = new ArrayList<>();
    for (Row row : largest) {
      rows.add(new Row(row.name, row.spend, breakDown.apply(groups.remove(row.name))));
    }
    if (!groups.isEmpty()) {
      var rest = groups.values().stream().flatMap(List::stream).toList();
      rows.add(new Row(SpendRecorder.OTHER, sum(rest), breakDown.apply(rest)));
    }
    return rows;
  }

  private static Spend sum(List<Total> totals) {
    return totals.stream().map(Total::spend).reduce(Spend.NONE, Spend::plus);
  }
}
