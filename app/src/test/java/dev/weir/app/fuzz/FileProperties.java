package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.BadInput;
import dev.weir.app.database.Database;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.files.DateReader;
import dev.weir.app.files.InputFile;
import dev.weir.app.links.archive.LinkArchive;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.replay.HtmlReport;
import dev.weir.app.replay.JsonReport;
import dev.weir.app.replay.Replay;
import dev.weir.app.replay.Report;
import dev.weir.app.replay.TextReport;
import dev.weir.app.replay.logs.ColumnIndex;
import dev.weir.app.replay.logs.LogFormatString;
import dev.weir.app.replay.logs.MergedLogs;
import dev.weir.app.server.Json;
import dev.weir.app.transfer.ImportFile;
import dev.weir.app.transfer.ImportOptions;
import dev.weir.app.transfer.LinkImporter;
import dev.weir.http.Policy;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The files that people bring: logs, and other shorteners' exports. */
final class FileProperties {
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");
  private static final String MARKUP = "<x-tag>";
  private static final Replay.Candidate POLICY =
      new Replay.Candidate(
          "policy",
          Policy.parse(
              """
              prices: {"gpt-*": {input: 2.50, output: 10}}
              rules:
                a: {limit: 1/min, refund-on: 5xx}
                b: {path: /pdf, limit: 9/month}
                c: {path: /ai/**, per: [tenant, model], limit: $1/day, cost: price}
              """,
              "policy"));

  private FileProperties() {}

  static void logs(byte[] input) throws Exception {
    replay(input, null);
  }

  /** The first line is a {@code --format}, and the rest is the log. */
  static void logFormats(String text) throws Exception {
    String[] parts = text.split("\n", 2);
    LogFormatString format = unlessRefused(BadInput.class, () -> new LogFormatString(parts[0]));
    if (format != null) {
      replay(parts[parts.length - 1].getBytes(UTF_8), format);
    }
  }

  private static void replay(byte[] input, LogFormatString format) throws Exception {
    InputFile source = InputFile.of("-", new ByteArrayInputStream(input), null);
    var logs =
        new MergedLogs(
            List.of(source),
            new ColumnIndex(List.of(), Set.of(), true),
            format,
            FileProperties::dates);
    Report report =
        unlessRefused(BadInput.class, () -> Replay.run(logs, POLICY, null, 64 << 20, read -> {}));
    if (report == null) {
      return;
    }
    JsonNode json = Json.MAPPER.readTree(JsonReport.of(report));
    long decided = json.get("admitted").asLong() + json.get("refused").asLong();
    same(decided, report.requests(), "every request is admitted or refused");
    require(!report.from().isAfter(report.to()), "a log ends after it starts", report.span());
    safeToPrint(TextReport.of(report));
    require(!HtmlReport.of(report).contains(MARKUP), "a log's text stays text in the page", MARKUP);
  }

  static void imports(byte[] input) throws Exception {
    InputFile source =
        InputFile.of(
            Files.write(Store.FILE, input).toString(), InputStream.nullInputStream(), null);
    ImportFile file =
        unlessRefused(
            BadInput.class,
            () -> ImportFile.check(source, List.of(), dates(), ImportOptions.DEFAULTS, read -> {}));
    if (file == null) {
      return;
    }
    // After the check the file as a whole must not be rejected, since links are being stored.
    LinkImporter.Totals totals =
        LinkImporter.run(
            file,
            batch -> Store.ARCHIVE.dryRun(batch, null),
            read -> {},
            FileProperties::safeToPrint);
    long told = totals.added() + totals.alreadyThere() + totals.leftOut();
    require(told >= file.rows(), "every row is accounted for", totals);
    file.warnings().forEach(FileProperties::safeToPrint);
  }

  private static void safeToPrint(String text) {
    require(!CONTROL_CHARACTER.matcher(text).find(), "no control character is printed", text);
  }

  private static DateReader dates() {
    return new DateReader(ZoneOffset.UTC, null);
  }

  /** Opened only if imports are fuzzed. A rehearsal leaves it empty. */
  private static final class Store {
    static final LinkArchive ARCHIVE =
        new LinkArchive(Database.open(TestDatabase.SQLITE.fresh()), LinkSettings.defaults());
    static final Path FILE = Invariants.scratchFile();
  }
}
