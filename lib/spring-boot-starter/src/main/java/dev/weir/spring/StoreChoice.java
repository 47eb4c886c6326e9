package dev.weir.spring;

import dev.weir.Weir;
import java.lang.System.Logger.Level;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/** Opens the store that {@code weir.store} selects, and names it in the log. */
final class StoreChoice {
  private static final System.Logger LOG = System.getLogger(WeirAutoConfiguration.class.getName());

  private final ConfigurableEnvironment environment;
  private final PropertySection settings;
  private final BeanFactory beans;

  StoreChoice(ConfigurableEnvironment environment, BeanFactory beans) {
    this.environment = environment;
    this.settings = PropertySection.of(environment);
    this.beans = beans;
  }

  Weir open(Weir.Builder common) {
    String store =
        settings
            .read("store", text -> PropertySection.oneOf(text, "memory", "redis", "database"))
            .orElse(settings.text("redis").isPresent() ? "redis" : "memory");
    if (!settings.enabled()) {
      LOG.log(
          Level.WARNING,
          "weir.enabled is false, so no request or @RateLimited method is limited. Limiters and"
              + " upstreams that the code uses itself count in memory.");
      return common.build();
    }
    if (!store.equals("database")) {
      warnIfSet("store-table", store);
      warnIfSet("store-timeout", store);
    }
    return switch (store) {
      case "redis" -> redis(common);
      case "database" -> database(common);
      default -> memory(common);
    };
  }

  private Weir memory(Weir.Builder common) {
    String memory = "Weir counts in this instance's memory.";
    if (settings.text("redis").isPresent()) {
      LOG.log(Level.WARNING, memory + " weir.redis is ignored, because weir.store is memory.");
      return common.build();
    }
    Stream.of("redis-prefix", "redis-timeout").forEach(key -> warnIfSet(key, "memory"));
    if (settings.text("store").isEmpty() && hasSpringRedis()) {
      LOG.log(
          Level.WARNING,
          memory
              + " Set weir.store to redis to share limits through the Redis of spring.data.redis,"
              + " or to memory to keep it so.");
    } else {
      LOG.log(Level.INFO, memory);
    }
    return common.build();
  }

  private Weir redis(Weir.Builder common) {
    boolean ownUri = settings.text("redis").isPresent();
    if (!isPresent("dev.weir.redis.RedisWeir")) {
      throw settings.setupError(
          ownUri ? "redis" : "store", "This needs the dependency dev.weir:weir-redis. Add it.");
    }
    if (!ownUri && !isPresent("org.springframework.data.redis.connection.RedisConnection")) {
      throw RedisWeirFactory.noRedis(settings);
    }
    Weir weir = RedisWeirFactory.connect(settings, beans, common);
    LOG.log(
        Level.INFO,
        "Weir counts in the Redis of " + (ownUri ? "weir.redis." : "spring.data.redis."));
    return weir;
  }

  private Weir database(Weir.Builder common) {
    if (!isPresent("dev.weir.jdbc.JdbcWeir")) {
      throw settings.setupError("store", "This needs the dependency dev.weir:weir-jdbc. Add it.");
    }
    Stream.of("redis", "redis-prefix", "redis-timeout").forEach(key -> warnIfSet(key, "database"));
    Weir weir = JdbcWeirFactory.connect(settings, beans, common);
    LOG.log(Level.INFO, "Weir counts in the application's database.");
    return weir;
  }

  private void warnIfSet(String key, String store) {
    if (settings.text(key).isPresent()) {
      LOG.log(Level.WARNING, "weir." + key + " is ignored, because weir.store is " + store + ".");
    }
  }

  private boolean hasSpringRedis() {
    return Stream.of("url", "host", "cluster.nodes", "cluster.nodes[0]", "sentinel.master")
        .anyMatch(key -> environment.containsProperty("spring.data.redis." + key));
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, StoreChoice.class.getClassLoader());
  }
}
