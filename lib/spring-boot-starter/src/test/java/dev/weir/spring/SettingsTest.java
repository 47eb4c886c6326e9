package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.OnStoreFailure;
import dev.weir.Weir;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import dev.weir.http.Rule;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

class SettingsTest {
  static class OwnBeans {
    static final Weir OWN = Weir.inMemory();

    @Bean
    Weir mine() {
      return OWN;
    }

    @Bean
    Policy policy() {
      return Policy.ofLimits(List.of("7/min"));
    }
  }

  @Test
  void rulesReadAsInThePolicyFile() {
    String yaml =
        """
        weir.rules.myApi:
          onStoreFailure: deny
          limit:
            default: 1,000/hour
            "tenant:acme": [5/s, 2 concurrent]
            "user:ann@example.com": 3/s
            "[ip:10.0.0.1]": 4/s
        """;

    Rule rule = policy(yaml, Map.of()).rule("myApi").orElseThrow();

    assertThat(rule.onStoreFailure()).isEqualTo(OnStoreFailure.DENY);
    assertThat(rule.limits().toString())
        .contains(
            "1000/h",
            "tenant:acme=[5/s, 2 concurrent]",
            "user:ann@example.com=[3/s]",
            "ip:10.0.0.1=[4/s]");
  }

  @Test
  void aProfileOrVariableReplacesAWholeListAndKeepsTheRest() {
    String yaml =
        """
        weir.rules:
          a: {path: [/one, /two], limit: [1/s, 9/min]}
          sign-in: {path: /in, limit: [1/s, 9/min]}
        ---
        weir.rules.a.path: [/three]
        weir.redis: ${NO_SUCH_URL:}
        """;
    Map<String, Object> variables =
        Map.of(
            "WEIR_RULES_SIGNIN_LIMIT",
            "4/s",
            "WEIR_RULES_A_ON_STORE_FAILURE",
            "local",
            "WEIR_CALLERS_TRUSTEDPROXIES_0",
            "10.0.0.0/8",
            "WEIR_ADMIN_TOKEN",
            "for the weir command",
            "WEIR_STORE_MEMORY",
            "256MB",
            "WEIR_REDIS_PORT_6379_TCP",
            "tcp://10.0.0.9:6379",
            "WEIR_REDIS_SERVICE_HOST",
            "10.0.0.9");

    Policy policy = policy(yaml, variables);

    Rule a = policy.rule("a").orElseThrow();
    assertThat(a.paths()).containsExactly("/three");
    assertThat(a.onStoreFailure()).isEqualTo(OnStoreFailure.LOCAL);
    assertThat(policy.rule("sign-in").orElseThrow().limits().toString()).contains("[4/s]");
    assertThat(policy.trustsProxy("10.1.2.3")).isTrue();
  }

  @Test
  void aListWithCommasReadsLikeOneInBrackets() {
    String brackets =
        """
        weir:
          plans: [free, pro]
          callers.trusted-proxies: [10.0.0.0/8, "::1"]
          exempt.paths: [/health, /ready]
          rules.a:
            path: [/one, "/two,three"]
            except: {methods: [GET, PUT]}
            per: [ip, "header:X-Team"]
            refund-on: [404, 5xx]
            wait: 1s
            queue: {priority: [pro, free], fair: [tenant, ip]}
            limit: {default: ["1,000/hour", 100/min, "5/s, burst 9"], pro: [5/s, 2 concurrent]}
        """;
    String commas =
        """
        weir:
          plans: free,pro
          callers.trusted-proxies: "10.0.0.0/8, ::1"
          exempt.paths: /health, /ready
          rules.a:
            path: /one,/two,three
            except.methods: GET,PUT
            per: ip,header:X-Team
            refund-on: 404,5xx
            wait: 1s
            queue.priority: pro,free
            queue.fair: tenant,ip
            limit.default: 1,000/hour,100/min, 5/s, burst 9
        """;
    Map<String, Object> variables = Map.of("WEIR_RULES_A_LIMIT_PRO", "5/s,2 concurrent");

    assertThat(settings(commas, variables)).isEqualTo(settings(brackets, Map.of()));
  }

  @Test
  void aKeyWithDashesCanBeAVariableOrInCamelCase() {
    assertThat(settings("weir.responses.retry-up-to: 2min", Map.of()))
        .isEqualTo(settings("weir.responses.retryUpTo: 2min", Map.of()))
        .isEqualTo(settings("", Map.of("WEIR_RESPONSES_RETRY_UP_TO", "2min")));
  }

  @Test
  void aNameInBracketsMayHoldDots() {
    String yaml =
        """
        weir:
          rules:
            v1: {limit: 1/s}
            "[v1.reads]": {limit: {default: [2/s]}, path: [/a, /b], except: {path: /a}, cost: 2}
            "[v1.path.x]": {limit: 3/s, except: [{path: /c}]}
            "[v2.limit]": {limit: 4/s}
          upstreams:
            "[api.example.com]": {limit: [5/s], within: 1s}
        """;

    try (var app = SpringApps.plain(yaml, Map.of("WEIR_RULES_V1READS_COST", "7")).run()) {
      Policy policy = app.getBean(Guard.class).policy();
      assertThat(policy.rules())
          .extracting(Rule::name)
          .containsExactly("v1", "v1.reads", "v1.path.x", "v2.limit");
      Rule reads = policy.rule("v1.reads").orElseThrow();
      assertThat(reads.paths()).containsExactly("/a", "/b");
      assertThat(reads.cost()).isEqualTo(7);
      assertThat(app.getBean(RateLimits.class).upstream("api.example.com")).isNotNull();
    }
  }

  @Test
  void theBodyKeepsItsKeysAndTypes() {
    assertThat(
            refusal(
                "{zip: \"123\", flag: \"true\", n: 1.5, ok: false, upgrade_url: [1, \"{limit}\"]}"))
        .isEqualTo(
            "{\"zip\":\"123\",\"flag\":\"true\",\"n\":1.5,\"ok\":false,\"upgrade_url\":[1,1]}");
  }

  @Test
  void aBodyInOneStringKeepsWhatSpringWouldLose() {
    String json = "{\"param\":null,\"list\":[],\"map\":{},\"a.b\":{\"code\":null}}";
    assertThat(refusal("'" + json + "'")).isEqualTo(json);
  }

  @Test
  void withNoSettingsNothingIsLimited() {
    assertThat(policy("other: 1", Map.of()).rules()).isEmpty();
  }

  @Test
  void aPolicyFileStandsInForTheProperties(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("weir.yaml"), "rules: {filed: {limit: 1/s}}");

    assertThat(policy("weir.policy: " + file, Map.of()).rule("filed")).isPresent();
    assertThat(policy("weir.policy: classpath:packed.yaml", Map.of()).rule("packed")).isPresent();
  }

  @Test
  void theApplicationsOwnBeansWin() {
    try (var app = SpringApps.plain("other: 1", Map.of(), OwnBeans.class).run()) {
      assertThat(app.getBean(Guard.class).weir()).isSameAs(OwnBeans.OWN);
      assertThat(app.getBean(RateLimits.class).limiter("limit").limits()).hasToString("[7/min]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          weir.rule.a.limit: 1/s                        | weir.rule: There is no such property
          weir.rules.a.limt: 1/s                        | limt
          weir.rules.a.limit: fast                      | fast
          weir.policy: missing.yaml                     | no such file
          weir.policy: classpath:missing.yaml           | cannot be read
          weir: {policy: a.yaml, plans: [free]}         | Move [plans] into it
          weir.redis: ftp://localhost                   | weir.redis:
          weir.store: disk                              | "disk" is none of memory, redis
          weir.store: database                          | needs one DataSource bean. Add spring-boot-starter-jdbc
          weir.store: database                          | Beside R2DBC
          weir.store: redis                             | There is no Redis to use
          weir.enabled: flase                           | "flase" is none of true, false
          weir.redis.host: localhost                    | takes one value
          weir.upstreams.a: 5/s                         | weir.upstreams.a: This takes keys
          weir.upstreams.a.within: 5s                   | weir.upstreams.a.limit: This is required
          weir.upstreams.a: {limit: 5/s, within: 5}     | not a length of time
          weir.upstreams.a: {limit: 5/s, retries: 9}    | 0 to 5 retries
          weir.upstreams.a: {limit: 5/s, idempotnt: on} | no such property
          weir: {upstreams.a.limit: 5/s, rules.a.limit: 1/s} | Rename one
          """)
  void aMistakeStopsTheStartWithASentence(String yaml, String sentence) {
    Throwable failure = catchThrowable(() -> policy(yaml, Map.of()));

    assertThat(new SetupFailureAnalyzer().analyze(failure).getDescription()).contains(sentence);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rules", "upstreams"})
  void aDottedNameWithoutBracketsIsShownWithThem(String kind) {
    Throwable failure =
        catchThrowable(() -> policy("weir." + kind + ".v1.reads.limit: 1/s", Map.of()));

    assertThat(new SetupFailureAnalyzer().analyze(failure).getAction()).contains("\"[v1.reads]\"");
  }

  private static Policy policy(String yaml, Map<String, Object> variables) {
    try (var app = SpringApps.plain(yaml, variables).run()) {
      return app.getBean(Guard.class).policy();
    }
  }

  private static Map<String, Object> settings(String yaml, Map<String, Object> variables) {
    try (var app = SpringApps.plain(yaml, variables).run()) {
      return PropertySection.of(app.getEnvironment()).values();
    }
  }

  private static String refusal(String body) {
    String yaml = "weir.rules.a.limit: 1/day\nweir.responses.body: " + body;
    try (var app = SpringApps.plain(yaml, Map.of()).run()) {
      Guard guard = app.getBean(Guard.class);
      Request request = Request.of("GET", "/", "192.0.2.1", Map.of());
      guard.check(request).join();
      return guard.check(request).join().problem().body();
    }
  }
}
