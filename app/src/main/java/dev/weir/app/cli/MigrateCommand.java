package dev.weir.app.cli;

import dev.weir.app.audit.AuditTrail;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseOptions;
import dev.weir.app.database.SqliteToPostgres;
import dev.weir.app.files.Display;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "migrate",
    defaultValueProvider = EnvironmentDefaults.class,
    description = "Move everything from a SQLite data folder into an empty PostgreSQL database.",
    footer = "Stop the server first. The folder keeps its data.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class MigrateCommand implements Runnable {
  private record Copied(long links, long apiKeys) {}

  @Mixin private DatabaseOptions storage;
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    Map<String, Long> rows = SqliteToPostgres.run(storage);
    var copied = new Copied(rows.getOrDefault("links", 0L), rows.getOrDefault("api_keys", 0L));
    spec.commandLine()
        .getOut()
        .printf(
            "Copied %s and %s, with all that belongs to them.%n",
            Display.plural(copied.links(), "link"), Display.plural(copied.apiKeys(), "API key"));
    // After a copy of nothing the database stays empty, so that the right folder can still go in.
    if (rows.values().stream().anyMatch(count -> count > 0)) {
      audit(copied);
    }
    spec.commandLine().getErr().println("Start Weir with this --database.");
  }

  private void audit(Copied copied) {
    try (Database database = storage.open()) {
      AuditTrail.commandUser(database)
          .record("database.migrate", "folder:" + storage.folder(), null, copied)
          .join();
    }
  }
}
