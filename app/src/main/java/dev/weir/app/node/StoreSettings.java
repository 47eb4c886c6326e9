package dev.weir.app.node;

import dev.weir.Weir;
import dev.weir.app.BadInput;
import dev.weir.app.Failure;
import dev.weir.app.persistence.UsageKeeper;
import dev.weir.jdbc.JdbcWeir;
import dev.weir.redis.RedisWeir;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where usage is counted. Null stands for a default. */
public record StoreSettings(Location location, @Nullable Long maxBytes, KeepUsage keepUsage) {

  /** A kind of store, with its own settings. */
  public sealed interface Location {
    /** As {@code --store} names it. */
    String kind();

    /** Its name in the log. */
    String describe();

    Weir open(Weir.Builder engine);
  }

  /** In this process. */
  public record Memory() implements Location {
    @Override
    public String kind() {
      return "memory";
    }

    @Override
    public String describe() {
      return "memory";
    }

    @Override
    public Weir open(Weir.Builder engine) {
      return engine.build();
    }
  }

  /** In Redis. */
  public record Redis(
      String uri,
      @Nullable String prefix,
      @Nullable Duration timeout,
      @Nullable Path trustedCertificates)
      implements Location {
    @Override
    public String kind() {
      return "redis";
    }

    @Override
    public String describe() {
      return "Redis";
    }

    @Override
    public Weir open(Weir.Builder engine) {
      try {
        RedisWeir.Builder redis = RedisWeir.builder(uri).settings(engine);
        if (prefix != null) {
          redis.prefix(prefix);
        }
        if (timeout != null) {
          redis.timeout(timeout);
        }
        if (trustedCertificates != null) {
          redis.trustedCertificates(trustedCertificates);
        }
        return redis.connect();
      } catch (IllegalArgumentException e) {
        throw new BadInput("--redis: " + e.getMessage());
      }
    }
  }

  /** In PostgreSQL. */
  public record Postgres(DataSource source, @Nullable String table, @Nullable Duration timeout)
      implements Location {
    @Override
    public String kind() {
      return "database";
    }

    @Override
    public String describe() {
      return "PostgreSQL";
    }

    @Override
    public Weir open(Weir.Builder engine) {
      try {
        JdbcWeir.Builder postgres = JdbcWeir.builder(source).settings(engine);
        if (table != null) {
          postgres.table(table);
        }
        if (timeout != null) {
          postgres.timeout(timeout);
        }
        return postgres.connect();
      } catch (IllegalArgumentException e) {
        throw new BadInput("--store database: " + e.getMessage(), e);
      }
    }
  }

  /** Whether usage in memory is saved in the data folder. */
  public enum KeepUsage {
    OFF,
    /** A node that cannot open its file warns, and serves all the same. */
    IF_POSSIBLE,
    REQUIRED
  }

  boolean isShared() {
    return !(location instanceof Memory);
  }

  Weir open(Weir.Builder engine) {
    // Nothing that follows a decision blocks, so it may run on the thread that decided.
    engine.executor(Runnable::run);
    try {
      if (maxBytes != null) {
        engine.maxBytes(maxBytes);
      }
    } catch (IllegalArgumentException e) {
      throw new BadInput("--store-memory: " + e.getMessage(), e);
    }
    return location.open(engine);
  }

  /** Restores the usage that was saved for this public port. Null if none is kept. */
  @Nullable UsageKeeper startKeeper(Weir weir, Path folder, int port, Consumer<String> warn) {
    if (keepUsage == KeepUsage.OFF) {
      return null;
    }
    try {
      return UsageKeeper.start(weir, folder, port);
    } catch (IOException e) {
      String problem =
          "Cannot keep usage in %s (%s). Give this server a --data folder of its own that it can write, or start it with --keep-usage off."
              .formatted(folder, e);
      if (keepUsage == KeepUsage.REQUIRED) {
        throw new Failure(problem, e);
      }
      warn.accept(problem + " Until then, a restart forgets all usage.");
      return null;
    }
  }
}
