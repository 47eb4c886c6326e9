package dev.weir.app.compatibility;

import static dev.weir.app.compatibility.SchemaSurface.Direction.REQUEST;
import static dev.weir.app.compatibility.SchemaSurface.Direction.RESPONSE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.gateway.FakeApi;
import dev.weir.app.server.Json;
import dev.weir.app.telemetry.ModelCalls;
import dev.weir.client.Upstream;
import dev.weir.http.Identity;
import dev.weir.micrometer.UpstreamMetrics;
import dev.weir.testing.Ports;
import dev.weir.testing.Programs;
import dev.weir.testing.Releases;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing in compatibility/surface vanishes or becomes required. */
class SurfaceTest {
  private static final Pattern SAMPLE = Pattern.compile("(?m)^(weir_\\w+)(\\{.*})? ");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"");

  private static Served weir;

  @BeforeAll
  static void start() {
    weir = Served.start();
  }

  @AfterAll
  static void stop() {
    weir.close();
  }

  @Test
  void commandsAndFlagsStay() throws IOException {
    assertCompatible("command", CommandSurface.read());
  }

  @Test
  void linkRoutesStay() throws IOException {
    assertCompatible(
        "links-api",
        new SchemaSurface(weir.get("/openapi.json").send().json(), new Surface()).routes());
  }

  @ParameterizedTest
  @CsvSource({"decision-api, /v1/decisions/openapi.json", "admin-api, /admin/openapi.json"})
  void adminPortRoutesStay(String name, String path) throws IOException {
    var reply =
        weir.admin("GET", path).header("Authorization", "Bearer " + weir.adminToken()).send();
    assertThat(reply.status()).as(path).isEqualTo(200);
    assertCompatible(name, new SchemaSurface(reply.json(), new Surface()).routes());
  }

  @Test
  void mcpToolsStay() throws IOException {
    String list = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\"}";
    var surface = new Surface();
    for (JsonNode tool : weir.post("/mcp").json(list).send().json().requiredAt("/result/tools")) {
      String name = tool.path("name").asText();
      JsonNode input = tool.path("inputSchema");
      JsonNode output = tool.path("outputSchema");
      new SchemaSurface(input, surface).fields(name + " input", input, REQUEST);
      new SchemaSurface(output, surface).fields(name + " output", output, RESPONSE);
    }
    assertCompatible("mcp", surface);
  }

  @Test
  void policyKeysStay() throws IOException {
    JsonNode schema = Json.MAPPER.readTree(Run.weir("policy", "schema").out());
    var surface = new Surface();
    new SchemaSurface(schema, surface).fields("policy", schema, REQUEST);
    assertCompatible("policy", surface);
  }

  @Test
  void springPropertiesStay() throws Exception {
    Path classes = Programs.projectRoot().resolve("lib/spring-boot-starter/target/classes");
    Path metadata = classes.resolve("META-INF/spring-configuration-metadata.json");
    var surface = new Surface();
    try (var starter = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      for (JsonNode property : Json.MAPPER.readTree(metadata.toFile()).path("properties")) {
        String name = property.path("name").asText();
        surface.add(name);
        var entry =
            Pattern.compile("dev\\.weir\\.[\\w.$]+").matcher(property.path("type").asText());
        if (entry.find()) {
          keys(starter.loadClass(entry.group())).forEach(key -> surface.add(name + ".*." + key));
        }
      }
    }
    assertCompatible("spring", surface);
  }

  @Test
  void metricsAndTheirLabelsStay(@TempDir Path folder) throws IOException {
    var surface = new Surface();
    for (var sample : SAMPLE.matcher(scrapes(folder)).results().toList()) {
      String[] labels =
          LABEL.matcher(sample.group()).results().map(each -> each.group(1)).toArray(String[]::new);
      surface.add(sample.group(1), labels);
    }
    assertCompatible("metrics", surface);
  }

  @Test
  void whatWouldBreakAProgramIsToldFromWhatWouldNot() {
    Surface released =
        Surface.parse("a\na.gone\na.free: 'x' 'y'\na.bound: required\na.out: string");
    Surface now =
        Surface.parse("a\na.free: 'x' 'z'\na.bound\na.out: nullable string\na.extra\nb")
            .require("a.free", "a")
            .require("a.new", "a")
            .require("b.new", "b");
    assertThat(now.breaks(released))
        .containsExactlyInAnyOrder(
            "a.gone is gone",
            "a.free lost 'y'",
            "a.free became required",
            "a.out became nullable",
            "a.new is new and required");
    Surface longForms =
        Surface.parse("n: integer object\nm: integer object")
            .require("n.from", "n")
            .require("m.from", "m");
    assertThat(longForms.breaks(Surface.parse("n: integer\nm: integer object")))
        .containsExactly("m.from is new and required");
  }

  private static Stream<String> keys(Class<?> hint) {
    return Stream.of(hint.getDeclaredMethods())
        .map(setter -> setter.getName().replaceAll("[A-Z]", "-$0").substring("set-".length()))
        .map(key -> key.toLowerCase(Locale.ROOT));
  }

  /** Of a link service, a gateway and a program's outbound calls. */
  private static String scrapes(Path folder) throws IOException {
    weir.post("/api/links").json("{\"destination_url\": \"https://example.com/\"}").send();
    var outbound = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var upstream = Upstream.of(weir.weir(), weir.weir().limiter("outbound", "1/min"));
    new UpstreamMetrics(upstream).bindTo(outbound);
    String policy =
        "rules: {reads: {methods: read, limit: 1/min}, ai: {methods: POST, cost: tokens, limit: 9000/min}}";
    Path log = folder.resolve("access.log");
    try (var api = new FakeApi();
        Served gateway =
            Served.with()
                .policy(policy)
                .start(
                    "--upstream",
                    api.url(),
                    "--alert-webhook",
                    api.url(),
                    "--access-log",
                    log,
                    "--port",
                    Ports.free())) {
      ModelCalls.spend(gateway.guard(), Identity.NONE, "llama", ModelCalls.used(9, 4));
      api.answers((head, wire) -> wire.send(FakeApi.response(200, "")));
      gateway.get("/").send();
      gateway.get("/").send();
      return weir.admin("GET", "/metrics").send().body()
          + gateway.admin("GET", "/metrics").send().body()
          + outbound.scrape();
    }
  }

  private static void assertCompatible(String name, Surface now) throws IOException {
    Path file = Releases.folder().resolve("surface/" + name + ".txt");
    boolean recording = Releases.beingRecorded().isPresent();
    if (Files.exists(file) || !recording) {
      assertThat(now.breaks(Surface.parse(Files.readString(file))))
          .as(
              "changes to %s that break programs (see docs/internals/releasing.md)",
              file.getFileName())
          .isEmpty();
    }
    if (recording) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, now.toString());
    }
  }
}
