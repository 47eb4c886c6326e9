package dev.weir.app.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.app.BadInput;
import dev.weir.app.audit.AuditTrail;
import dev.weir.app.cli.serve.PublicUrls;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseOptions;
import dev.weir.app.files.ColumnMapping;
import dev.weir.app.files.Display;
import dev.weir.app.files.InputFile;
import dev.weir.app.files.ProgressBar;
import dev.weir.app.identity.ApiKey;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.links.archive.LinkArchive;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.PortableLink;
import dev.weir.app.transfer.DryRunImport;
import dev.weir.app.transfer.ImportFile;
import dev.weir.app.transfer.ImportOptions;
import dev.weir.app.transfer.LinkExporter;
import dev.weir.app.transfer.LinkImporter;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code weir links}: imports and exports links, whether or not a server is running. */
@Command(
    name = "links",
    description = "Import links from another shortener, or export them.",
    subcommands = {LinksCommand.ImportCommand.class, LinksCommand.ExportCommand.class})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LinksCommand {
  private LinksCommand() {}

  @Command(
      name = "import",
      defaultValueProvider = EnvironmentDefaults.class,
      description = "Add the links in a file. Nothing is overwritten, so it is safe to repeat.")
  static final class ImportCommand implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Parameters(
        paramLabel = "FILE",
        description =
            "An export of Shlink, Dub, YOURLS, Kutt, Sink, Bitly, Rebrandly or Weir, or a table of slugs and URLs; - for standard input.")
    private String file;

    @Option(
        names = "--owner",
        paramLabel = "KEY-ID",
        description = "The API key that may manage the links.")
    private @Nullable String owner;

    @Option(names = "--dry-run", description = "Say what would happen, and change nothing.")
    private boolean dryRun;

    @Option(
        names = "--forward-query",
        negatable = true,
        description = "Pass visitors' queries on, or not. Default: as the old shortener does.")
    private @Nullable Boolean forwardQuery;

    @Option(
        names = "--columns",
        paramLabel = "FIELD=NAME",
        split = ColumnMapping.SEPARATOR,
        splitSynopsisLabel = ",",
        description = "Where the file has each field, as in slug=Code,url=Page.")
    private List<String> columns = new ArrayList<>();

    @Option(
        names = "--keep-domains",
        description = "Keep each link on its own domain. Default: all join the first --public-url.")
    private boolean keepDomains;

    @Mixin private PublicUrls publicUrls;
    @Mixin private InputFileOptions reading;
    @Mixin private DatabaseOptions storage;

    @Override
    public Integer call() throws IOException {
      PrintWriter err = spec.commandLine().getErr();
      LinkSettings settings = LinkSettings.defaults().withDomains(publicUrls.domains());
      InputFile source = reading.source(file, spec).rereadable();
      ImportFile export;
      try (var progress = ProgressBar.start(err, "Checking", source.size())) {
        export =
            ImportFile.check(
                source,
                columns,
                reading.dates(),
                new ImportOptions(forwardQuery, keepDomains),
                progress::advance);
      }
      LinkImporter.Totals totals;
      boolean isNew = !storage.exists();
      // Neither a dry run nor a wrong key may leave a new, empty database behind.
      try (Database database =
              owner != null ? storage.openExisting() : (dryRun && isNew) ? null : storage.open();
          var rehearsal =
              dryRun
                  ? new DryRunImport(
                      database == null ? null : new LinkArchive(database, settings), settings)
                  : null;
          var progress = ProgressBar.start(err, "Importing", export.rows())) {
        String account = owner == null || database == null ? null : account(database, owner);
        totals =
            rehearsal != null
                ? LinkImporter.run(
                    export,
                    batch -> rehearsal.add(batch, account),
                    progress::advance,
                    progress::println)
                : importAndAudit(export, requireNonNull(database), settings, account, progress);
      }
      export.warnings().forEach(warning -> err.println("weir: warning: " + warning));
      spec.commandLine()
          .getOut()
          .println(
              "%s %s from %s: %s already there, %s skipped."
                  .formatted(
                      dryRun ? "Would add" : "Added",
                      Display.plural(totals.added(), "link"),
                      export.origin(),
                      Display.number(totals.alreadyThere()),
                      Display.number(totals.leftOut())));
      if (isNew) {
        err.printf(
            "The database %s new. A server with another --data or --database will not know these links.%n",
            dryRun ? "would be" : "is");
      }
      return totals.leftOut() == 0 ? 0 : 1;
    }

    /** The audit trail's record of an import. */
    private record Imported(long added, String from, @Nullable String owner) {}

    /** An import that stops halfway is recorded too, with what it added. */
    private LinkImporter.Totals importAndAudit(
        ImportFile export,
        Database database,
        LinkSettings settings,
        @Nullable String account,
        ProgressBar progress)
        throws IOException {
      var added = new LongAdder();
      Function<List<PortableLink>, List<LinkArchive.Result>> store =
          batch -> {
            List<LinkArchive.Result> results =
                new LinkArchive(database, settings).add(batch, account);
            added.add(results.stream().filter(r -> r.status() == LinkArchive.Status.ADDED).count());
            return results;
          };
      try {
        return LinkImporter.run(export, store, progress::advance, progress::println);
      } finally {
        if (added.sum() > 0) {
          var after = new Imported(added.sum(), export.origin(), account);
          AuditTrail.commandUser(database)
              .record("link.import", "file:" + file, null, after)
              .join();
        }
      }
    }

    private static String account(Database database, String id) {
      return Database.await(new ApiKeys(database, InstantSource.system()).find(id))
          .filter(key -> key.revokedAt() == null)
          .map(ApiKey::account)
          .orElseThrow(
              () ->
                  new BadInput(
                      "--owner: there is no such key, or it is revoked. See 'weir keys list'."));
    }
  }

  @Command(
      name = "export",
      defaultValueProvider = EnvironmentDefaults.class,
      description = "Write every link to standard output.")
  static final class ExportCommand implements Runnable {
    enum Format {
      CSV,
      JSON
    }

    @Spec private CommandSpec spec;

    @Option(
        names = "--format",
        paramLabel = "csv|json",
        description = "csv (default) for a spreadsheet, or json, which loses nothing.")
    private Format format = Format.CSV;

    @Mixin private DatabaseOptions storage;

    @Override
    public void run() {
      try (Database database = storage.openExisting()) {
        var archive = new LinkArchive(database, LinkSettings.defaults());
        if (format == Format.CSV) {
          LinkExporter.csv(archive, spec.commandLine().getOut());
        } else {
          LinkExporter.json(archive, spec.commandLine().getOut());
        }
      }
    }
  }
}
