package dev.weir.app;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which part may use which, in the libraries and in the command. */
class LayoutTest {
  /** Each package under dev.weir, and what it may use besides itself and core's public API. */
  private static final Map<String, List<String>> PARTS =
      parts(
          """
          memory: store
          store:
          redis: store
          jdbc: store memory
          http:
          client:
          servlet: http
          grpc: http
          micrometer: http client
          spring: http servlet client redis jdbc micrometer
          app.database: http.internal.net
          app.files:
          app.server: http
          app.audit: app.database app.server
          app.admin: http app.audit app.server app.json
          app.identity: http app.audit app.database app.httpclient
          app.links: http.internal.net app.audit app.database
          app.linksweb: http app.links app.identity app.database app.server app.mcp app.json
          app.mcp: http app.server
          app.transfer: http.internal.net app.links app.files app.database
          app.metering: http client.internal.usage app.server
          app.gateway: http client app.server app.metering
          app.accesslog: http app.server app.gateway
          app.process: app.server
          app.usage: http store app.admin app.alerts app.database app.files app.json app.server
          app.decisions: http app.server app.json app.usage
          app.advice: http store app.files
          app.replay: http store app.files app.advice
          app.httpclient:
          app.secrets:
          app.persistence: memory
          app.json: http app.server
          app.alerts: http client.internal app.secrets app.server app.httpclient app.gateway
          app.telemetry: http micrometer app.alerts app.links app.server app.gateway
          app.overrides: http store app.admin app.audit app.database app.identity app.json app.server
          app.operators: http app.admin app.audit app.database app.json app.secrets app.server
          app.customers: app.admin app.identity app.json app.server app.usage
          app.demo: app.node app.secrets app.server
          app.nodes: app.database app.server
          app.console: http app.nodes app.admin app.audit app.alerts app.identity app.links app.database app.server app.advice app.json app.gateway app.telemetry
          """);

  private static JavaClasses all;

  @BeforeAll
  static void read() throws IOException {
    List<Path> modules = new ArrayList<>(List.of(Programs.projectRoot().resolve("app")));
    try (Stream<Path> libraries = Files.list(Programs.projectRoot().resolve("lib"))) {
      libraries.filter(lib -> Files.exists(lib.resolve("src/main/java"))).forEach(modules::add);
    }
    List<Path> built = modules.stream().map(module -> module.resolve("target/classes")).toList();
    assertThat(built).as("every library is built before the command").allMatch(Files::exists);
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    all = new ClassFileImporter().importPaths(built).that(resideInAPackage("dev.weir.."));
  }

  @Test
  void everyPackageHasItsPlace() {
    List<String> known =
        new ArrayList<>(
            List.of("dev.weir", "dev.weir.app", "dev.weir.app.cli..", "dev.weir.app.node"));
    known.add("dev.weir.internal");
    PARTS.keySet().forEach(part -> known.add(tree(part)));
    classes().should().resideInAnyPackage(known.toArray(String[]::new)).check(all);
  }

  @Test
  void eachPartUsesOnlyThoseNamedBesideIt() {
    assertAll(PARTS.keySet().stream().map(part -> () -> checkUses(part)));
  }

  private static void checkUses(String part) {
    List<String> allowed = new ArrayList<>(List.of("dev.weir", "dev.weir.internal", tree(part)));
    PARTS.get(part).forEach(other -> allowed.add(tree(other)));
    if (part.startsWith("app.")) {
      allowed.add("dev.weir.app");
    }
    forbid(tree(part), resideInAPackage("dev.weir..").and(outside(allowed)));
  }

  @Test
  void coreNeedsOnlyTheJdk() {
    List<String> core =
        List.of("dev.weir", "dev.weir.internal", "dev.weir.memory", "dev.weir.store");
    for (String part : core) {
      forbid(part, outside(core).and(outside(List.of("java..", "org.jspecify..", ""))));
    }
  }

  @Test
  void theGuardAndTheRulesOfLinksKnowNoWebFramework() {
    for (String part : List.of("http", "client", "app.links", "app.database", "app.replay")) {
      forbid(tree(part), resideInAnyPackage("io.netty..", "jakarta.."));
    }
  }

  @Test
  void onlyTheTransportAndTheGatewaySeeAChannel() {
    noClasses()
        .that()
        .resideInAPackage("dev.weir.app..")
        .and()
        .resideOutsideOfPackages("dev.weir.app.server.transport", "dev.weir.app.gateway")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("io\\.netty\\..*Channel\\w*")
        .check(all);
  }

  @Test
  void thePipelineKnowsNoProtocolAndTheNodeNoFlag() {
    forbid("dev.weir.app.server", resideInAPackage("dev.weir.app.server.transport"));
    forbid("dev.weir.app.node", resideInAnyPackage("dev.weir.app.cli..", "picocli.."));
  }

  @Test
  void nettysInternalsAreLeftAlone() {
    forbid("dev.weir..", resideInAPackage("io.netty..internal.."));
  }

  @Test
  void theGuardsInternalPackagesFormNoCycle() {
    slices().matching("dev.weir.http.internal.(*)..").should().beFreeOfCycles().check(all);
  }

  @Test
  void jacksonStaysInTheCommandAndTheReadersOfUsage() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.weir.app..", "dev.weir.client.internal.usage")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.fasterxml..", "tools.jackson..")
        .check(all);
  }

  @Test
  void eachLayerOfLinksUsesOnlyThoseNamedBesideIt() {
    Map<String, List<String>> layers =
        parts(
            """
            model:
            storage: model
            write: model storage
            clicks: model
            redirect: model storage clicks
            archive: model storage clicks
            """);
    List<String> known = new ArrayList<>(List.of("dev.weir.app.links"));
    layers.forEach(
        (layer, uses) -> {
          List<String> allowed = new ArrayList<>(List.of(tree("app.links." + layer)));
          uses.forEach(other -> allowed.add(tree("app.links." + other)));
          forbid(allowed.get(0), resideInAPackage(tree("app.links")).and(outside(allowed)));
          known.add(allowed.get(0));
        });
    forbid(tree("app.links.model"), resideInAnyPackage(tree("app.database"), "java.sql.."));
    classes()
        .that()
        .resideInAPackage(tree("app.links"))
        .should()
        .resideInAnyPackage(known.toArray(String[]::new))
        .check(all);
  }

  @Test
  void allSqlOnSlugsIsInOneClass() throws IOException {
    Pattern slugSql = Pattern.compile("\\b(FROM|INTO|JOIN|UPDATE) slug(s|_\\w+)\\b");
    List<String> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Programs.projectRoot().resolve("app/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (slugSql.matcher(Files.readString(file)).find()) {
          found.add(file.getFileName().toString());
        }
      }
    }
    assertThat(found).containsExactly("SlugTable.java");
  }

  @Test
  void theLinkServicesPackagesFormNoCycle() {
    slices().matching("dev.weir.app.linksweb.(*)..").should().beFreeOfCycles().check(all);
  }

  @Test
  void theCommandsPackagesFormNoCycle() {
    slices().matching("dev.weir.app.(*)..").should().beFreeOfCycles().check(all);
  }

  private static void forbid(String part, DescribedPredicate<JavaClass> used) {
    noClasses()
        .that()
        .resideInAPackage(part)
        .should()
        .dependOnClassesThat(used)
        .allowEmptyShould(true)
        .check(all);
  }

  private static DescribedPredicate<JavaClass> outside(List<String> packages) {
    return DescribedPredicate.not(resideInAnyPackage(packages.toArray(String[]::new)));
  }

  private static String tree(String part) {
    return "dev.weir." + part + "..";
  }

  private static Map<String, List<String>> parts(String table) {
    Map<String, List<String>> parts = new TreeMap<>();
    for (String line : table.lines().toList()) {
      List<String> words = List.of(line.split(":? |:$"));
      parts.put(words.get(0), words.subList(1, words.size()));
    }
    return parts;
  }
}
