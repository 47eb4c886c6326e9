package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.database.ReleasedDatabase;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.server.Json;
import dev.weir.app.server.Reply;
import dev.weir.testing.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The data folder of each release gives the answers that it gave then. Answers may gain fields. */
class StoredFolderTest {
  private static final String ANSWERS = "answers.jsonl";
  private static final String EXPORT = "export.json";
  private static final String KEYS = "keys.json";

  @TempDir Path scratch;

  @BeforeAll
  static void storeThisVersionsFolder(@TempDir Path scratch) throws IOException {
    Path data = Releases.toStore("data").orElse(null);
    if (data == null) {
      return;
    }
    Path written = scratch.resolve("written");
    List<RecordedRequest> questions = SampleFolder.write(written, scratch);
    Path opened = copy(written, scratch.resolve("opened"));
    String export = succeed("links", "export", "--format", "json", "--data", opened);
    // Before the questions, which change when the API keys were last used.
    String keys = succeed("keys", "list", "--json", "--data", opened);
    List<String> lines = new ArrayList<>();
    try (Served weir = SampleFolder.serve(SampleFolder.clock(), "--data", opened)) {
      for (RecordedRequest question : questions) {
        ObjectNode line = Json.MAPPER.createObjectNode();
        line.set("question", Json.MAPPER.valueToTree(question));
        lines.add(line.set("answer", answer(question.ask(weir))).toString());
      }
    }
    copy(written, data);
    Files.write(data.resolveSibling(ANSWERS), lines);
    Files.writeString(data.resolveSibling(EXPORT), export);
    Files.writeString(data.resolveSibling(KEYS), keys);
  }

  static List<Path> releases() throws IOException {
    return Releases.stored("data");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void opensWhole(Path stored) throws IOException {
    assertWhole(stored, "--data", copy(stored, scratch));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void movesWholeToPostgres(Path stored) throws IOException {
    Object[] storage = {
      "--data", copy(stored, scratch), "--database", TestDatabase.newPostgresUri()
    };
    succeed(join(storage, "migrate"));
    assertWhole(stored, storage);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void migratesWholeOnPostgres(Path stored) throws IOException {
    Path folder = copy(stored, scratch);
    assertWhole(stored, "--data", folder, "--database", ReleasedDatabase.copyToPostgres(folder));
  }

  /** Nodes of that release go on running, with prepared statements that name no columns. */
  @ParameterizedTest
  @MethodSource("releases")
  void migratingChangesNoneOfItsTables(Path stored) throws IOException {
    Path folder = copy(stored, scratch);
    Map<String, List<String>> before = ReleasedDatabase.tables(folder);

    succeed("keys", "list", "--data", folder);

    assertThat(before).containsKey("api_keys");
    assertThat(ReleasedDatabase.tables(folder)).containsAllEntriesOf(before);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsExportImportsWhole(Path stored) throws IOException {
    succeed("links", "import", stored.resolveSibling(EXPORT), "--data", scratch);
    assertExports(stored, "--data", scratch);
  }

  private static void assertWhole(Path stored, Object... storage) throws IOException {
    assertExports(stored, storage);
    assertKeeps(
        "keys",
        Json.MAPPER.readTree(stored.resolveSibling(KEYS).toFile()),
        Json.MAPPER.readTree(succeed(join(storage, "keys", "list", "--json"))));
    List<String> lines = Files.readAllLines(stored.resolveSibling(ANSWERS));
    assertThat(lines).isNotEmpty();
    try (Served weir = SampleFolder.serve(SampleFolder.clock(), storage)) {
      assertThat(weir.adminToken())
          .isEqualTo(Files.readString(stored.resolve("admin-token")).strip());
      for (String line : lines) {
        JsonNode then = Json.MAPPER.readTree(line);
        RecordedRequest question =
            Json.MAPPER.treeToValue(then.get("question"), RecordedRequest.class);
        assertKeeps(question.path() + " ", then.get("answer"), answer(question.ask(weir)));
      }
    }
  }

  private static void assertExports(Path stored, Object... storage) throws IOException {
    assertKeeps(
        "export",
        Json.MAPPER.readTree(stored.resolveSibling(EXPORT).toFile()),
        Json.MAPPER.readTree(succeed(join(storage, "links", "export", "--format", "json"))));
  }

  private static void assertKeeps(String where, JsonNode then, JsonNode now) {
    if (then.isObject()) {
      then.forEachEntry((key, value) -> assertKeeps(where + "/" + key, value, now.path(key)));
    } else if (then.isArray()) {
      assertThat(now.size()).as("the length of " + where).isEqualTo(then.size());
      for (int i = 0; i < then.size(); i++) {
        assertKeeps(where + "/" + i, then.get(i), now.path(i));
      }
    } else {
      assertThat(now.toString()).as(where).isEqualTo(then.toString());
    }
  }

  /** Without the sentences for people, which may be reworded. */
  private static JsonNode answer(Reply reply) {
    if (reply.status() == 302) {
      return Json.MAPPER.createObjectNode().put("location", reply.header("Location"));
    }
    ObjectNode body = (ObjectNode) reply.json();
    return reply.status() >= 400 ? body.retain("code") : body.without("message");
  }

  private static String succeed(Object... words) {
    Run run = Run.weir(words);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }

  private static Object[] join(Object[] flags, Object... command) {
    return Stream.concat(Stream.of(command), Stream.of(flags)).toArray();
  }

  private static Path copy(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> files = Files.list(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(file.getFileName()));
      }
    }
    return to;
  }
}
