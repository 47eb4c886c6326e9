package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.BadInput;
import dev.weir.app.gateway.RouteLoader;
import dev.weir.app.server.Json;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.PolicyException;
import dev.weir.http.Request;
import dev.weir.http.Verdict;
import dev.weir.http.internal.net.Network;
import dev.weir.http.internal.route.RouteConfig;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The policy, and what the guard reads from a request. */
final class GuardProperties {
  private static final String PROXY = "10.0.0.1";
  private static final String CLIENT = "198.51.100.7";
  private static final List<String> BAD_REQUEST = List.of("bad_request");
  private static final Map<String, Policy> BEHIND_A_PROXY =
      Map.of(
          "X-Forwarded-For",
          behindAProxy("X-Forwarded-For"),
          "Forwarded",
          behindAProxy("Forwarded"));
  private static final Policy ROUTES =
      Policy.parse(
          """
          rules:
            admin: {path: /admin/**, limit: 0/min}
            user: {path: "/users/{id}/*", per: ["path:id", "query:q"], limit: 5/min}
            rest: {except: [/admin/**, /healthz], limit: 5/min}
          """,
          "routes");

  private GuardProperties() {}

  static void policy(String text) throws Exception {
    Policy policy = unlessRefused(PolicyException.class, () -> Policy.parse(text, "policy.yaml"));
    if (policy == null) {
      return;
    }
    checkRoutes(policy);
    var clock = new FakeClock();
    try (Weir weir = Weir.builder().clock(clock).build();
        Guard guard = Guard.of(weir, policy)) {
      for (String path : List.of("/", "/", "/v1/pdf/7?q=1", "/v1/pdf/7?q=1", "/login", "/login")) {
        CompletableFuture<Verdict> asked =
            guard.check(
                Request.of("POST", path, PROXY, Map.of("X-User-Id", "ann", "Origin", "null")));
        if (!asked.cancel(false)) { // A queued request is only cancelled.
          answerIsWellFormed(asked.join());
        }
      }
      guard.setPolicy(Policy.parse(policy.text(), "its own text"));
      same(guard.policy().rules().size(), policy.rules().size(), "a policy's text reads back");
    }
  }

  /** No file is read and no connection is made. */
  private static void checkRoutes(Policy policy) throws Exception {
    if (policy.routes().all().stream().allMatch(route -> route.ca.isEmpty())) {
      unlessRefused(
          BadInput.class,
          () -> {
            RouteLoader.check(policy, reference -> "secret");
            return policy;
          });
    }
    RouteConfig route =
        policy.routes().choose(Request.of("GET", "/ai/v1?q", PROXY, Map.of())).route();
    if (route != null) {
      require(!route.onDemand, "no request matches a route that is on demand", route.name);
      require(
          route.strip.removeFrom("/ai/v1?q").startsWith("/"), "strip leaves a path", route.name);
    }
  }

  static void addresses(String text) throws Exception {
    Network network = unlessRefused(IllegalArgumentException.class, () -> Network.parse(text));
    if (network != null) {
      String written = network.toString();
      same(Network.parse(written).toString(), written, "a range reads back as it is written");
      require(network.contains(written.split("/")[0]), "a range holds its first address", written);
    }
    // Netty takes ::192.0.2.7 for IPv4, though only ::ffff:192.0.2.7 is.
    if (network != null && text.matches("[0-9a-fA-F:.]+") && !text.matches("[0:]*:\\d+\\..*")) {
      byte[] theirs = NetUtil.createByteArrayFromIpAddressString(text);
      if (theirs != null) {
        String usual = InetAddress.getByAddress(theirs).getHostAddress();
        require(
            network.contains(usual),
            "an address means what it does to Netty",
            network + " " + usual);
      }
    }
    BEHIND_A_PROXY.forEach(
        (header, policy) -> {
          String own = header.equals("Forwarded") ? "for=" + CLIENT : CLIENT;
          same(
              client(policy, PROXY, header, text + ", " + own),
              CLIENT,
              "a client cannot hide its address");
          same(client(policy, CLIENT, header, text), CLIENT, "only a trusted proxy is believed");
          String read = client(policy, PROXY, header, text);
          require(Network.parse(read).contains(read), "a client's address is an address", read);
        });
  }

  static void paths(String text) {
    List<String> rules = rules(text);
    require(
        !rules.isEmpty() || text.contains("z") || text.contains("Z") || text.contains("%"),
        "a rule or its exception applies",
        text);
    String path = "/" + text;
    // A prefix changes the readings of a path that has dot segments or starts like a host.
    if (!text.matches("(?is)[/\\\\].*|.*(\\.|%2e).*")) {
      require(meets("/x/../" + text, rules(path)), "dot segments hide no rule", path);
      require(meets("/;a=b//" + text, rules(path)), "parameters and slashes hide no rule", path);
    }
    try {
      String theirs = new URI("http://host" + path).normalize().getPath();
      if (theirs.toLowerCase(Locale.ROOT).startsWith("/admin/") && !theirs.contains("..")) {
        require(meets(path, List.of("admin")), "no spelling of a path slips past its rule", path);
      }
    } catch (URISyntaxException notForTheJdk) {
      // The JDK cannot parse it, so there is nothing to compare with.
    }
  }

  /** Lines of {@code name: value}, under their names in lower case. */
  static Map<String, String> headers(String lines) {
    Map<String, String> headers = new HashMap<>();
    for (String line : lines.split("\n")) {
      String[] parts = line.split(": ?", 2);
      headers.put(parts[0].toLowerCase(Locale.ROOT), parts[parts.length - 1]);
    }
    return headers;
  }

  private static boolean meets(String target, List<String> rules) {
    List<String> met = rules(target);
    return met.equals(BAD_REQUEST) || met.containsAll(rules);
  }

  /** The rules that a target meets, or {@link #BAD_REQUEST}. */
  private static List<String> rules(String target) {
    try (Weir weir = Weir.builder().clock(new FakeClock()).build();
        Guard guard = Guard.of(weir, ROUTES)) {
      Verdict verdict = guard.check(Request.of("GET", target, CLIENT, Map.of())).join();
      answerIsWellFormed(verdict);
      if (!verdict.allowed() && verdict.problem().status() == 400) {
        return BAD_REQUEST;
      }
      return verdict.rulings().stream().map(ruling -> ruling.rule().name()).toList();
    }
  }

  private static void answerIsWellFormed(Verdict verdict) {
    BiConsumer<String, String> header = (name, value) -> fitsAHeader(name + value);
    verdict.writeHeaders(header, header);
    if (!verdict.allowed()) {
      String body = verdict.problem().body();
      require(Json.read(body.getBytes(UTF_8)).isContainerNode(), "a refusal is JSON", body);
    }
  }

  private static String client(Policy policy, String peer, String header, String value) {
    return policy.clientAddress(Request.of("GET", "/", peer, Map.of(header, value)));
  }

  private static Policy behindAProxy(String header) {
    return Policy.parse(
        "callers: {trusted-proxies: [10.0.0.0/8], address-header: %s}\nrules: {a: {limit: 1/s}}"
            .formatted(header),
        header);
  }
}
