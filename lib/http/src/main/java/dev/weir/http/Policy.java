package dev.weir.http;

import static java.util.Objects.requireNonNull;

import dev.weir.Internal;
import dev.weir.Limit;
import dev.weir.http.internal.config.CallerSettings;
import dev.weir.http.internal.config.ConfigException;
import dev.weir.http.internal.config.ConfigMap;
import dev.weir.http.internal.config.ConfigNode;
import dev.weir.http.internal.config.JwtSettings;
import dev.weir.http.internal.config.LookupSettings;
import dev.weir.http.internal.config.Plans;
import dev.weir.http.internal.config.PolicyFile;
import dev.weir.http.internal.config.YamlReader;
import dev.weir.http.internal.match.CountBy;
import dev.weir.http.internal.match.PathPattern;
import dev.weir.http.internal.match.RuleIndex;
import dev.weir.http.internal.match.SegmentBudget;
import dev.weir.http.internal.metering.Cost;
import dev.weir.http.internal.metering.ModelCall;
import dev.weir.http.internal.metering.Prices;
import dev.weir.http.internal.net.IpAddress;
import dev.weir.http.internal.net.Network;
import dev.weir.http.internal.response.ResponseSettings;
import dev.weir.http.internal.response.SdkErrors;
import dev.weir.http.internal.route.RouteChecks;
import dev.weir.http.internal.route.Routes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rules, plans, and how callers are told apart. Immutable. Every way to make one throws a {@link
 * PolicyException} that names the place, the fault and the likely fix.
 *
 * <pre>{@code
 * plans: [free, pro]
 * rules:
 *   api:
 *     limit: {anonymous: 60/min, free: 300/min, pro: 3000/min}
 *   login:
 *     path: /login
 *     per: ip
 *     limit: 5/15min
 * }</pre>
 */
@SuppressWarnings("InvalidBlockTag")
public final class Policy {
  static final List<String> KEYS =
      List.of("rules", "plans", "callers", "exempt", "responses", "routes", "prices", "$schema");
  static final List<String> EXEMPT_KEYS = List.of("paths", "addresses");
  private static final String EXAMPLE = "{api: {limit: 100/min}}";

  final Plans plans;
  final CallerSettings callers;
  final ResponseSettings responses;
  final List<Network> exemptAddresses;
  final RuleIndex ruleIndex;
  final AccessRules access;
  final Prices prices;

  /** The text of each other file that the policy was read from. */
  final Map<Path, String> namedFiles = new HashMap<>();

  private final String source;
  private final String text;
  private final String settings;
  private final List<Rule> rules;
  private final Routes routes;
  private final List<String> warnings;
  private final boolean hasMeteredRules;
  private final Map<String, Rule> byName = new HashMap<>();

  private Policy(ConfigNode root, String text, Function<Path, String> files) {
    if (root.value() == null) {
      throw root.error("The policy is empty. Start with rules: " + EXAMPLE);
    }
    var fields = new ConfigMap(root, "rules: " + EXAMPLE, KEYS);
    var absent = new ConfigNode(root.place(), null, false);
    var exempt =
        new ConfigMap(fields.find("exempt").orElse(absent), "{paths: [/healthz]}", EXEMPT_KEYS);
    this.source = root.place().source();
    this.text = text;
    this.settings = root.toYaml("");
    this.plans = fields.find("plans").map(Plans::read).orElse(Plans.UNNAMED);
    this.callers = new CallerSettings(fields.find("callers").orElse(absent), plans);
    this.responses = new ResponseSettings(fields.find("responses").orElse(absent));
    this.exemptAddresses = exempt.each("addresses", "192.0.2.0/24", Network::parse);
    ConfigNode listed = fields.require("rules", EXAMPLE);
    var budget = new SegmentBudget();
    this.rules = List.copyOf(readRules(listed, plans, budget));
    List<PathPattern> exemptPaths = exempt.each("paths", "/healthz", budget::parse);
    List<RuleIndex.Entry> entries =
        rules.stream().map(rule -> new RuleIndex.Entry(rule, rule.scope, rule.exceptions)).toList();
    try {
      this.ruleIndex = new RuleIndex(entries, exemptPaths);
    } catch (IllegalArgumentException tooLarge) {
      throw listed.error(String.valueOf(tooLarge.getMessage()));
    }
    this.access = new AccessRules(callers.require.orElse(null), rules, ruleIndex, budget);
    rules.forEach(
        rule -> checkAddresses(rule, requireNonNull(listed.entries("").get(rule.name()))));
    rules.forEach(rule -> byName.put(rule.name(), rule));
    Optional<ConfigNode> routed = fields.find("routes");
    this.routes = new Routes(routed.orElse(absent), routed.isPresent(), budget);
    this.hasMeteredRules = rules.stream().anyMatch(rule -> rule.uses(Rule.Feature.METERING));
    this.prices =
        fields
            .find("prices")
            .map(node -> Prices.read(node, path -> namedFiles.computeIfAbsent(path, files)))
            .orElse(Prices.NONE);
    this.warnings =
        Stream.of(
                callers.warnings,
                checkBans(rules),
                RouteChecks.check(routes, entries, exemptPaths),
                checkPrices(fields, listed))
            .flatMap(List::stream)
            .toList();
  }

  private Policy(Policy written, Rule onDemand) {
    this.source = written.source;
    this.text = written.text;
    this.settings = written.settings;
    this.plans = written.plans;
    this.callers = written.callers;
    this.responses = written.responses;
    this.exemptAddresses = written.exemptAddresses;
    this.ruleIndex = written.ruleIndex;
    this.access = written.access;
    this.routes = written.routes;
    this.prices = written.prices;
    this.namedFiles.putAll(written.namedFiles);
    this.hasMeteredRules = written.hasMeteredRules;
    this.warnings = written.warnings;
    this.rules = Stream.concat(written.rules.stream(), Stream.of(onDemand)).toList();
    rules.forEach(rule -> byName.put(rule.name(), rule));
  }

  /** Reads a YAML file in UTF-8, UTF-16 or Windows-1252, with any line endings. */
  public static Policy load(Path file) {
    return new PolicySnapshot(file).parse();
  }

  /**
   * Reads YAML text.
   *
   * @param source what errors call it, in place of a file's name. A file of prices is looked for
   *     beside it.
   */
  public static Policy parse(String yaml, String source) {
    return parse(yaml, source, PolicyFile::read);
  }

  /** {@code files} gives the text of each file that the policy names. */
  static Policy parse(String yaml, String source, Function<Path, String> files) {
    if (yaml.length() > PolicyFile.MAX_BYTES) {
      throw new PolicyException(PolicyFile.tooLarge(source));
    }
    String text = YamlReader.clean(yaml);
    return reading(
        () -> new Policy(YamlReader.read(text, new ConfigNode.Place(source, 0, "")), text, files));
  }

  /**
   * Reads the file's structure from nested maps and lists. Any scalar may be a string, and a map
   * whose keys count from {@code "0"} is a list. In {@code responses.body} a string stays a string.
   *
   * @param source what errors call it, in place of a file's name
   */
  public static Policy of(Map<String, ?> nested, String source) {
    ConfigNode root = reading(() -> ConfigNode.of(nested, new ConfigNode.Place(source, 0, ""), 0));
    return reading(() -> new Policy(root, root.toYaml("").stripLeading(), PolicyFile::read));
  }

  /**
   * One rule, named "limit", that holds every caller to these limits.
   *
   * @hidden
   */
  @Internal
  public static Policy ofLimits(List<String> limits) {
    try {
      Limit.checkTogether(limits.stream().map(Limit::parse).toList());
    } catch (IllegalArgumentException e) {
      throw new PolicyException("--limit", String.valueOf(e.getMessage()));
    }
    return of(Map.of("rules", Map.of("limit", Map.of("limit", limits))), "--limit");
  }

  /** The file's name, or the label that was given in its place. */
  public String source() {
    return source;
  }

  /** The policy as YAML. */
  public String text() {
    return text;
  }

  /**
   * Its settings as text that comments and layout do not change, and then the files that it names.
   * It can hold secrets.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public String definition() {
    return settings + namedFiles.values().stream().sorted().toList();
  }

  /**
   * The plans of verified callers; {@code default} if none is named. {@code anonymous} is not
   * listed.
   */
  public List<String> plans() {
    return plans.names();
  }

  /** The plan of a verified caller who has none, or an unknown one. */
  public String defaultPlan() {
    return plans.first();
  }

  /** The rules, in the order written. */
  public List<Rule> rules() {
    return rules;
  }

  /** The rule of this name. */
  public Optional<Rule> rule(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** What is valid but probably not meant, each with its place. */
  public List<String> warnings() {
    return warnings;
  }

  /**
   * A line for each counter that starts again from zero when this policy replaces {@code old}.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public List<String> restartedCounters(Policy old) {
    return new CounterRestarts(old, this).describe();
  }

  /**
   * The routes, which only the gateway carries out.
   *
   * @hidden
   */
  @Internal
  public Routes routes() {
    return routes;
  }

  /**
   * The policy's {@code responses.usage-path}, or null.
   *
   * @hidden
   */
  @Internal
  public @Nullable String usagePath() {
    return responses.usagePath;
  }

  /**
   * Whether this address is one of {@code callers.trusted-proxies}.
   *
   * @hidden
   */
  @Internal
  public boolean trustsProxy(String peer) {
    return callers.trusts(IpAddress.parse(peer));
  }

  /**
   * Whether {@code callers.trusted-proxies} names any.
   *
   * @hidden
   */
  @Internal
  public boolean hasTrustedProxies() {
    return !callers.headerNames().isEmpty();
  }

  /** The client's own address, read past trusted proxies only. */
  public String clientAddress(Request request) {
    IpAddress client = callers.client(request);
    return client == null ? request.peer() : client.toString();
  }

  /**
   * What {@code per: ip} counts a request as, such as {@code ip:2001:db8::/64}.
   *
   * @hidden
   */
  @Internal
  public String addressKey(Request request) {
    return "ip:" + callers.counted(callers.client(request), request);
  }

  /**
   * Every request header that the policy reads to tell callers apart, in lower case.
   *
   * @hidden
   */
  @Internal
  public Set<String> headers() {
    Set<String> names = new TreeSet<>();
    callers.headerNames().forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
    rules.stream()
        .flatMap(
            rule ->
                Stream.concat(rule.ruleLimits.per.values().stream(), Stream.of(rule.queue.fair())))
        .flatMap(List::stream)
        .filter(part -> part.source() == CountBy.Source.HEADER)
        .forEach(part -> names.add(part.name()));
    return names;
  }

  /**
   * Whether it has a {@code callers.require}, or a rule with a {@code scope}.
   *
   * @hidden
   */
  @Internal
  public boolean restrictsCallers() {
    return access.restrictsCallers();
  }

  /**
   * The settings for an {@link Identifier} of JSON Web Tokens.
   *
   * @hidden
   */
  @Internal
  public Optional<JwtSettings> jwt() {
    return callers.jwt;
  }

  /**
   * The settings for an {@link Identifier} that asks the app.
   *
   * @hidden
   */
  @Internal
  public Optional<LookupSettings> lookup() {
    return callers.lookup;
  }

  /**
   * Says, for people, which rules a request matches and why the others do not apply.
   *
   * @param who {@link Identity#NONE} for whoever the request itself shows
   */
  public String explain(Request request, Identity who) {
    return new Explanation(this, request, who, null).toString();
  }

  /**
   * As {@link #explain(Request, Identity)}, for a call whose kind and model are known.
   *
   * @hidden
   */
  @Internal
  public String explain(Request request, Identity who, ModelCall call) {
    return new Explanation(this, request, who, call).toString();
  }

  /**
   * A problem that is not the guard's own, as this request's client should get it.
   *
   * @hidden
   */
  @Internal
  public Problem adapt(Problem problem, Request request) {
    return responses.adapt(problem, SdkErrors.isFromSdk(request) || isMetered(request));
  }

  private boolean isMetered(Request request) {
    return hasMeteredRules
        && ruleIndex.match(request).matches().stream()
            .anyMatch(match -> match.rule().uses(Rule.Feature.METERING));
  }

  /** Runs a step that reads a policy, and turns its fault into the API's exception. */
  static <T> T reading(Supplier<T> step) {
    try {
      return step.get();
    } catch (ConfigException fault) {
      throw new PolicyException(fault);
    }
  }

  /** The caller for an identity. A plan that the policy lacks becomes the default plan. */
  Caller caller(Identity identity, @Nullable IpAddress client, Request request) {
    String plan = identity.plan != null && plans.has(identity.plan) ? identity.plan : plans.first();
    return new Caller(
        identity, identity.verified() ? plan : Plans.ANONYMOUS, callers.counted(client, request));
  }

  private static List<String> checkBans(List<Rule> rules) {
    return rules.stream()
        .filter(rule -> rule.hasIdleBan)
        .map(
            rule ->
                String.valueOf(
                    rule.place
                        .error(
                            "A shadow rule never bans, so its ban has no effect until shadow is removed.")
                        .getMessage()))
        .toList();
  }

  /** This policy with an on-demand rule, unless it has one by that name. */
  Policy withDefault(String name, String limit) {
    if (byName.containsKey(name)) {
      return this;
    }
    var place = new ConfigNode.Place("built-in", 0, "");
    ConfigNode rule = ConfigNode.of(Map.of("on-demand", true, "limit", limit), place, 0);
    return reading(
        () -> new Policy(this, new Rule(name, rule, plans, new SegmentBudget(), byName.keySet())));
  }

  /** Rejects a limit for an address that no request is counted under, since it would do nothing. */
  private void checkAddresses(Rule rule, ConfigNode node) {
    for (String key : rule.limits().keySet()) {
      if (key.startsWith("ip:") && !callers.canCount(key)) {
        throw node.error(
            "No request is counted as "
                + key
                + ". Name one IPv4 address, or an IPv6 prefix of the length in ipv6-prefix, such as ip:2001:db8::/64.");
      }
    }
  }

  /** Rejects a price rule with no prices, and warns of prices that no rule uses. */
  private List<String> checkPrices(ConfigMap fields, ConfigNode listed) {
    List<Rule> metered =
        rules.stream().filter(rule -> !rule.onDemand() && rule.costSetting().needsUsage()).toList();
    for (Rule rule : metered) {
      if (rule.costSetting().source() == Cost.Source.PRICE && prices.size() == 0) {
        throw requireNonNull(listed.entries("").get(rule.name()))
            .error("cost: price needs the price of each model. Add prices: " + Prices.EXAMPLE);
      }
    }
    if (!metered.isEmpty()) {
      return prices.warnings();
    }
    return fields.find("prices").stream()
        .map(node -> node.error("These have no effect, since no rule has cost: price or tokens."))
        .map(unused -> String.valueOf(unused.getMessage()))
        .toList();
  }

  private static List<Rule> readRules(ConfigNode node, Plans plans, SegmentBudget budget) {
    if (node.value() == null) {
      throw node.error(
          "There are no rules. Indent them under this line, or write rules: {} for none.");
    }
    Set<String> names = Set.copyOf(node.entries(EXAMPLE).keySet());
    List<Rule> rules = new ArrayList<>();
    node.entries(EXAMPLE)
        .forEach(
            (name, rule) ->
                rules.add(
                    new Rule(Plans.checkName("rule", name, rule), rule, plans, budget, names)));
    return rules;
  }
}
