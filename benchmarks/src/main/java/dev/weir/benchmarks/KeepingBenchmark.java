package dev.weir.benchmarks;

import java.io.IOException;

/** What saving usage to disk and recording it for invoices add to the gateway's processor time. */
final class KeepingBenchmark {
  private static final String NEITHER = "neither";
  private static final String KEPT = "kept";
  private static final String BOTH = "kept and recorded";
  private static final String POLICY =
      "rules:\n  quota:\n    per: header:x-customer\n    limit: 1000000000/month\n";

  private static final String REQUEST =
      "wrk.format('GET', '/', {['X-Customer'] = tostring(math.random(%d))})";

  /** Five rounds then last over two minutes, so they include a compaction of the usage journal. */
  private static final int TURNS_PER_ROUND = 16;

  /**
   * They last over two minutes, and so include the first compaction. That one inserts each
   * customer's row, which a server does only once a day.
   */
  private static final int WARM_UPS = 5;

  private KeepingBenchmark() {}

  static void compare() throws Exception {
    try (var testbed = new Testbed()) {
      String api = testbed.api();
      var gateways =
          new Gateways(
              gateway(testbed, api, POLICY + "    record: true\n", "on"),
              gateway(testbed, api, POLICY, "on"),
              gateway(testbed, api, POLICY, "off"));
      compare(testbed, gateways, 100_000, WARM_UPS); // Nearly every request has a row of its own.
      compare(testbed, gateways, 1_000, 1);
    }
  }

  private static void compare(Testbed testbed, Gateways gateways, int customers, int warmUps)
      throws Exception {
    String work =
        "Gateway with a monthly quota for " + ResultTable.number(customers) + " customers, ";
    String request = REQUEST.formatted(customers);
    Comparison comparison =
        Comparison.inShortTurns(TURNS_PER_ROUND)
            .add(BOTH, Wrk.scripted(testbed, gateways.both, request))
            .add(KEPT, Wrk.scripted(testbed, gateways.kept, request))
            .add(NEITHER, Wrk.scripted(testbed, gateways.neither, request));
    for (int i = 0; i < warmUps; i++) {
      comparison.warmUp();
    }
    comparison
        .run()
        .printCpuTime(work + KEPT, KEPT, NEITHER)
        .printCpuTime(work + BOTH, BOTH, NEITHER);
  }

  private static ServerUnderTest gateway(Testbed testbed, String api, String policy, String keep)
      throws IOException {
    return testbed.weir(testbed.newDataFolder(), policy, "--upstream", api, "--keep-usage", keep);
  }

  private record Gateways(ServerUnderTest both, ServerUnderTest kept, ServerUnderTest neither) {}
}
