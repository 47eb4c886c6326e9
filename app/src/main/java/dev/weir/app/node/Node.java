package dev.weir.app.node;

import dev.weir.Weir;
import dev.weir.app.BackgroundThread;
import dev.weir.app.BadInput;
import dev.weir.app.admin.AdminApi;
import dev.weir.app.admin.Role;
import dev.weir.app.audit.AuditTrail;
import dev.weir.app.console.AdminTenantsApi;
import dev.weir.app.console.Console;
import dev.weir.app.console.HealthReporter;
import dev.weir.app.customers.CustomersApi;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseUnavailableException;
import dev.weir.app.decisions.DecisionRoutes;
import dev.weir.app.gateway.Backends;
import dev.weir.app.gateway.Gateway;
import dev.weir.app.identity.ApiKeyIdentifier;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.identity.DatabaseOutage;
import dev.weir.app.identity.ExternalIdentifiers;
import dev.weir.app.identity.Tenants;
import dev.weir.app.links.LinkAdmin;
import dev.weir.app.links.Links;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.linksweb.LinksWeb;
import dev.weir.app.metering.MeteringFilter;
import dev.weir.app.nodes.NodeRegistry;
import dev.weir.app.operators.OperatorsApi;
import dev.weir.app.operators.TokenAuthenticator;
import dev.weir.app.overrides.AdminBansApi;
import dev.weir.app.overrides.AdminOverridesApi;
import dev.weir.app.overrides.BanList;
import dev.weir.app.overrides.OverrideStore;
import dev.weir.app.persistence.UsageKeeper;
import dev.weir.app.server.AdminAccess;
import dev.weir.app.server.BufferBudget;
import dev.weir.app.server.Filter;
import dev.weir.app.server.GuardFilter;
import dev.weir.app.server.HealthChecks;
import dev.weir.app.server.Router;
import dev.weir.app.server.Stream;
import dev.weir.app.server.transport.ConnectionLimiter;
import dev.weir.app.server.transport.Listener;
import dev.weir.app.server.transport.Server;
import dev.weir.app.server.transport.ServerCertificate;
import dev.weir.app.telemetry.LinkEventReporter;
import dev.weir.app.usage.AdminUsageApi;
import dev.weir.app.usage.CallerUsageApi;
import dev.weir.app.usage.UsageRecords;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.PolicyException;
import dev.weir.http.Request;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. Its constructor builds every part, and hands each what it needs. */
public final class Node implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration TICK_INTERVAL = Duration.ofMillis(200);
  private static final Duration PURGE_INTERVAL = Duration.ofMinutes(1);
  private static final Duration ADMIN_DRAIN_TIMEOUT = Duration.ofSeconds(1);

  /** For metrics and the console's reports, which would hold up an event loop. */
  private static final int WORKER_THREADS = 4;

  private final NodeSettings settings;
  private final Resources resources;
  private final HealthChecks health = new HealthChecks();
  private final @Nullable Gateway gateway;
  private final LinkRouting linkRouting;
  private final ApiKeyIdentifier apiKeys;
  private final Guard guard;
  private final ConnectionLimiter connections;
  private final Listener publicPort;
  private final Listener adminPort;
  private final Server server;

  /** Builds a node and opens its ports. If that fails, nothing is left running. */
  public static Node start(NodeSettings settings, Weir.Builder engine) {
    var resources = new Resources();
    try {
      return new Node(settings, engine, resources);
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  private Node(NodeSettings settings, Weir.Builder engine, Resources resources) {
    this.settings = settings;
    this.resources = resources;
    PortSettings ports = settings.ports();
    String adminToken = settings.secrets().adminToken();
    Weir weir = resources.add(settings.store().open(engine));
    BackgroundThread timer = resources.add(new BackgroundThread("weir-periodic"));
    Executor workers = newWorkers();
    ServerCertificate certificate = loadCertificate(timer);
    Database database = resources.add(settings.database().open());
    // Logged once the ports are open, so that they do not distract from a port that is in use.
    List<String> keeperWarnings = new ArrayList<>();
    UsageKeeper keeper = keepUsage(weir, keeperWarnings::add);
    Backends backends = resources.add(new Backends(weir));
    gateway = settings.gateway() == null ? null : new Gateway(settings.gateway(), backends);
    linkRouting = new LinkRouting(settings.links(), settings.policy().routes());
    apiKeys = resources.add(ApiKeyIdentifier.open(database, weir.clock()));
    guard = resources.add(buildGuard(weir, timer));

    var monitoring = new Monitoring(settings, guard, database, backends, workers, resources);
    // Before the server, so that it is closed after the last request has ended.
    UsageRecords usage =
        resources.add(
            new UsageRecords(
                database,
                weir,
                settings.database().folder(),
                settings.telemetry().usageRetention()));
    guard.addObserver(usage.recorder());
    monitoring
        .metrics()
        .count(
            "weir.usage.lost",
            "Requests and settlements missing from the usage records",
            usage::lost);

    var overrides = new OverrideStore(database, guard);
    BanList bans = resources.add(new BanList(database, guard, settings.store().isShared()));
    guard.addObserver(bans);

    Router publicRouter = newRouter(publicFilters());
    publicRouter.intercept(new CallerUsageApi(guard, database)::select);
    monitoring.logAccessTo(publicRouter);
    connections =
        new ConnectionLimiter(
            ports.maxConnections(), ports.maxConnectionsPerAddress(), this::addressKey);
    publicPort = Listener.forClients(ports.publicAddress(), publicRouter, certificate, connections);
    if (gateway != null) {
      publicRouter.divert(gateway::select, gateway::bodyLimit);
      Duration interval = Gateway.SECRET_RELOAD_INTERVAL;
      timer.repeat("Reloading the routes' secrets", interval, interval, gateway::reloadSecrets);
    }
    LinkAdmin links = serveLinks(publicRouter, database, monitoring);

    Router adminRouter = newRouter(List.of());
    adminPort = Listener.forAdmin(ports.adminAddress(), adminRouter);
    health.addTo(adminRouter);
    AuditTrail audit = resources.add(AuditTrail.open(database, weir.clock()));
    var tokens = new TokenAuthenticator(adminToken, database, audit, weir.clock());
    adminRouter.get("/metrics", access(tokens, Role.VIEWER).peers(monitoring.metrics()));
    DecisionRoutes.addTo(adminRouter, access(tokens, Role.ADMIN), guard, usage.tickets(), workers);
    var admin = new AdminApi(adminRouter, tokens);
    var nodes =
        resources.add(
            new NodeRegistry(database, settings.database().isShared(), weir.clock(), workers));
    var console =
        new Console(
            guard,
            newHealthReporter(database, monitoring, backends),
            nodes,
            monitoring.spend(),
            new ApiKeys(database, weir.clock()),
            new Tenants(database),
            links,
            workers);
    console.addTo(adminRouter, admin, settings.version());
    new AdminTenantsApi(new Tenants(database), guard).addTo(admin);
    new CustomersApi(new ApiKeys(database, weir.clock()), usage, weir.clock()).addTo(admin);
    new AdminUsageApi(usage, weir.clock()).addTo(admin);
    new AdminOverridesApi(overrides, guard, new ApiKeys(database, weir.clock())).addTo(admin);
    new AdminBansApi(bans, guard).addTo(admin);
    new OperatorsApi(audit).addTo(admin);

    server =
        resources.add(
            new Server(
                ports.eventLoops(),
                ports.bufferBytes(),
                ports.clientTimeout(),
                weir.clock(),
                System::nanoTime));
    if (settings.store().keepUsage() != StoreSettings.KeepUsage.OFF) {
      BooleanSupplier saving = () -> keeper != null && keeper.isSaving();
      monitoring.metrics().flag("weir.store.saving", "1 if usage is being saved to disk", saving);
    }
    monitoring.metrics().watch(connections);
    monitoring.metrics().watch(server.budget());
    monitoring.repeatOn(timer, TICK_INTERVAL);
    timer.repeat("Recording traffic", TICK_INTERVAL, TICK_INTERVAL, console::tick);
    timer.repeat("Following overrides", TICK_INTERVAL, TICK_INTERVAL, overrides::tick);
    timer.repeat("Purging overrides", PURGE_INTERVAL, PURGE_INTERVAL, overrides::purge);
    timer.repeat("Listing bans", TICK_INTERVAL, TICK_INTERVAL, bans::tick);
    timer.repeat("Following operators", TICK_INTERVAL, TICK_INTERVAL, tokens::tick);
    timer.repeat("Storing audit entries", TICK_INTERVAL, TICK_INTERVAL, audit::storeWaiting);
    Duration auditRetention = settings.telemetry().auditRetention();
    timer.repeat(
        "Purging audit entries", Duration.ZERO, PURGE_INTERVAL, () -> audit.purge(auditRetention));
    if (settings.store().isShared() && !settings.database().isShared()) {
      LOG.warn("--redis shares only counts. Without --database, keys and links stay on this node.");
    }
    server.listen(List.of(publicPort, adminPort));
    keeperWarnings.forEach(LOG::warn);
    console.announce();
  }

  public URI publicUrl() {
    return publicPort.url();
  }

  public URI adminUrl() {
    return adminPort.url();
  }

  public Guard guard() {
    return guard;
  }

  public String storeName() {
    return settings.store().location().describe();
  }

  public Router adminRouter() {
    return adminPort.router();
  }

  public ConnectionLimiter connections() {
    return connections;
  }

  public BufferBudget budget() {
    return server.budget();
  }

  /**
   * Reports that it is not ready, goes on serving while load balancers notice, and then gives the
   * requests in flight time to end.
   */
  public void drain() {
    health.beginShutdown();
    long delay = settings.ports().drainDelay().toNanos();
    new CompletableFuture<>().completeOnTimeout(true, delay, TimeUnit.NANOSECONDS).join();
    server.drain(publicPort, settings.ports().drainTimeout());
    server.drain(adminPort, ADMIN_DRAIN_TIMEOUT);
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Lets in trusted peers, and tokens of at least this role. */
  private AdminAccess access(TokenAuthenticator tokens, Role least) {
    PortSettings ports = settings.ports();
    return new AdminAccess(tokens.requiring(least), ports.adminNetworks(), ports.adminHosts());
  }

  private @Nullable UsageKeeper keepUsage(Weir weir, Consumer<String> warn) {
    int port = settings.ports().publicAddress().getPort();
    UsageKeeper keeper =
        settings.store().startKeeper(weir, settings.database().folder(), port, warn);
    return keeper == null ? null : resources.add(keeper);
  }

  private Executor newWorkers() {
    ExecutorService workers =
        Executors.newFixedThreadPool(WORKER_THREADS, new DefaultThreadFactory("weir-worker", true));
    resources.add(workers::shutdown);
    return workers;
  }

  private @Nullable ServerCertificate loadCertificate(BackgroundThread timer) {
    PortSettings.Tls tls = settings.ports().tls();
    if (tls == null) {
      return null;
    }
    var certificate = new ServerCertificate(tls.chainFile(), tls.keyFile());
    Duration interval = ServerCertificate.RELOAD_INTERVAL;
    timer.repeat("Reloading the certificate", interval, interval, certificate::reload);
    return certificate;
  }

  private Guard buildGuard(Weir weir, BackgroundThread timer) {
    Duration interval = ApiKeyIdentifier.LAST_USE_INTERVAL;
    timer.repeat("Recording when keys were used", interval, interval, apiKeys::writeLastUse);
    Guard.Builder builder =
        Guard.builder(weir)
            .identifier(apiKeys)
            .identifier(ExternalIdentifiers.jwt(weir.clock()))
            .identifier(ExternalIdentifiers.lookup(weir))
            .routing(this::prepareRoutes);
    if (settings.policyFile() != null) {
      builder.watch(settings.policyFile(), settings.policy());
    } else {
      builder.policy(settings.policy());
    }
    try {
      return builder.build();
    } catch (PolicyException e) {
      throw new BadInput(String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * Checks the routes of a policy that is about to be put in force, and returns their last step.
   */
  private Runnable prepareRoutes(Policy policy) {
    if (gateway == null && policy.routes().isDeclared()) {
      throw policy
          .routes()
          .error(
              "This server started with no routes and no --upstream, so it is no gateway. Restart it.");
    }
    linkRouting.check(policy.routes());
    Runnable installUpstreams = gateway == null ? () -> {} : gateway.prepare(policy);
    return () -> {
      linkRouting.install(policy.routes());
      installUpstreams.run();
    };
  }

  private List<Function<Stream, Filter>> publicFilters() {
    return List.of(stream -> new GuardFilter(stream, guard, MeteringFilter::new));
  }

  private static Router newRouter(List<Function<Stream, Filter>> filters) {
    return new Router(filters)
        .translate(DatabaseUnavailableException.class, DatabaseOutage::problem);
  }

  /** A peer's connections are counted as its requests are, unless it is a trusted proxy. */
  private Optional<String> addressKey(String peer) {
    Policy policy = guard.policy();
    return policy.trustsProxy(peer)
        ? Optional.empty()
        : Optional.of(policy.addressKey(Request.of("GET", "/", peer, Map.of())));
  }

  private @Nullable LinkAdmin serveLinks(Router router, Database database, Monitoring monitoring) {
    NodeSettings.LinkService service = settings.links();
    if (service == null) {
      return null;
    }
    LinkSettings rules =
        service
            .rules()
            .withClock(guard.weir().clock())
            .withListener(new LinkEventReporter(monitoring.metrics(), monitoring.alerts()));
    Links links = resources.add(Links.start(database, rules));
    var unused = links.domainWarnings().thenAccept(all -> all.forEach(LOG::warn));
    Supplier<URI> url = () -> linkRouting.publicUrl(publicUrl());
    new LinksWeb(links, guard, apiKeys, url, linkRouting::isKeyRequired)
        .addTo(router, settings.version(), service.origins());
    if (service.keyRequired()) {
      LOG.info("Making a link needs an API key. Make one with 'weir keys create'.");
    }
    return links.operator(url);
  }

  private HealthReporter newHealthReporter(
      Database database, Monitoring monitoring, Backends backends) {
    return new HealthReporter(
        new HealthReporter.Setup(
            monitoring::nodeName,
            () -> publicUrl().getPort(),
            settings.version(),
            settings.store().location().kind(),
            settings.database().isShared()),
        guard,
        database,
        monitoring.alerts(),
        backends::status);
  }
}
