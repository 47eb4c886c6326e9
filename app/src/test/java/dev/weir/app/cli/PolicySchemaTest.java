package dev.weir.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.weir.app.server.Json;
import dev.weir.http.Policy;
import dev.weir.http.PolicyException;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The schema is written by hand, so these hold it to the parser. */
class PolicySchemaTest {
  private static final JsonNode TREE =
      Json.read(Run.weir("policy", "schema").out().getBytes(UTF_8));
  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(TREE);

  private static final String EVERY_KEY =
      """
      plans: [free, pro]
      callers:
        trusted-proxies: [10.0.0.0/8, "::1"]
        address-header: Forwarded
        ipv6-prefix: 56
        headers: {user: U, tenant: T, plan: P}
        jwt: {jwks: "https://a/k", issuer: a, audience: [a, b], user: sub, tenant: org, plan: plan}
        lookup: {header: K, url: "http://a/who", cache: 60s, timeout: 1.5s, per-address: 5/s}
      exempt: {paths: /healthz, addresses: [192.0.2.0/24]}
      responses: {headers: {ietf: false}, upgrade-url: "https://a", body: {a: "{limit}"}, cors-origins: "https://a", retry-up-to: 5min}
      routes:
        r:
          to: ["https://r1", "h2c://r2:9090"]
          host: r.example
          path: /r/**
          methods: write
          strip: /r
          headers: {X-Version: 2}
          anonymous: false
          timeout: 10min
          ca: ca.pem
          preserve-host: true
          hide-caller: true
          max-body: 1MiB
          health: /up
          fallback: s
          ask-usage: false
        s: {on-demand: true, to: "http://s"}
        go: {to: links}
      rules:
        a:
          limit: {anonymous: 0/min, "user:x": unlimited, default: [100 per minute, 2 concurrent]}
          per: {pro: [tenant, "path:id"], default: ip}
          host: "*.example.com"
          path: ["/u/{id}/**"]
          methods: [read, POST]
          except: [/u/me, {methods: OPTIONS, host: a, path: /b}]
          cost: 2
          wait: 2s
          queue: {priority: [pro, free], fair: caller}
          refund-on: [404, 5xx]
          on-store-failure: local
          shadow: true
          follow-upstream: true
          max-pause: 1h
          max-hold: 1 minute
        b: {on-demand: true, limit: 1/s}
        c: {model: ["gpt-*"], per: model, limit: 9/min, cost: input-tokens, except: {model: o1}}
        d: {limit: $0.50/day, cost: {from: price, estimate: max}}
        e: {limit: 5/day, cost: {from: "header:X-Pages", estimate: 3}}
      prices: {"gpt-*": {input: 2.50, cached-input: $1.25, cache-write: 3, output: 10}}
      """;

  private static boolean schemaAccepts(String yaml) {
    JsonNode policy =
        Json.MAPPER.valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml));
    return SCHEMA.validate(policy).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      @                           | ''
      callers: {@}                | /properties/callers
      callers: {headers: {@}}     | /properties/callers/properties/headers
      callers: {jwt: {@}}         | /properties/callers/properties/jwt
      callers: {lookup: {@}}      | /properties/callers/properties/lookup
      exempt: {@}                 | /properties/exempt
      responses: {@}              | /properties/responses
      '{rules: {}, routes: {a: {@}}}' | /definitions/route
      rules: {a: {@}}             | /definitions/rule
      rules: {a: {cost: {@}}}     | /definitions/rule/properties/cost/anyOf/2
      '{rules: {}, prices: {a: {@}}}' | /definitions/price
      rules: {a: {except: {@}}}   | /definitions/exception/anyOf/1
      """)
  void bothKnowTheSameKeys(String yaml, String pointer) {
    var keys = new StringJoiner(", ");
    TREE.at(pointer + "/properties").fieldNames().forEachRemaining(keys::add);
    assertThatThrownBy(() -> Policy.parse(yaml.replace("@", "unheard-of: 1"), ""))
        .hasMessageEndingWith("Use one of: " + keys + ".");
  }

  @Test
  void bothAcceptEveryKeyAndEveryPolicyInTheManual() throws IOException {
    List<String> policies = new ArrayList<>(List.of(EVERY_KEY));
    Pattern sample =
        Pattern.compile(
            "(?s)```yaml\n((?:rules|plans|callers|responses|exempt|routes|prices):.*?)```");
    try (Stream<Path> pages = Files.walk(Programs.projectRoot().resolve("docs"))) {
      for (Path page : pages.filter(path -> path.toString().endsWith(".md")).toList()) {
        sample
            .matcher(Files.readString(page))
            .results()
            .map(found -> found.group(1))
            .forEach(yaml -> policies.add(yaml.contains("rules:") ? yaml : yaml + "rules: {}"));
      }
    }
    assertThat(policies)
        .hasSizeGreaterThan(5)
        .allSatisfy(
            yaml -> {
              Policy.parse(yaml, "sample");
              assertThat(schemaAccepts(yaml)).isTrue();
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      '0/min'          | lots
      'ipv6-prefix: 56' | 'ipv6-prefix: 129'
      10.0.0.0/8       | proxy.internal
      'user: U, '      | ''
      'issuer: a, '    | ''
      http://a/who     | a/who
      60s              | 60
      /healthz         | healthz
      '{ietf: false}'  | both
      'default: ip'    | 'default: user'
      '"*.example.com"' | a.example:80
      '[read, POST]'   | []
      'cost: 2'        | 'cost: -2'
      h2c://r2:9090    | ftp://r2
      'strip: /r'      | 'strip: /r/*'
      1MiB             | big
      /up              | up
      'to: links'      | 'path: /go'
      input-tokens     | words
      'estimate: 3'    | 'estimate: 0'
      'input: 2.50'    | 'input: -1'
      'input: 2.50, '  | ''
      5xx              | 6xx
      local            | ignore
      'shadow: true'   | 'shadow: 2'
      '  b: {'         | '  b c: {'
      ', limit: 1/s'   | ''
      """)
  void bothRefuseABadValue(String good, String bad) {
    String yaml = EVERY_KEY.replace(good, bad);
    assertThatThrownBy(() -> Policy.parse(yaml, "")).isInstanceOf(PolicyException.class);
    assertThat(schemaAccepts(yaml)).isFalse();
  }
}
