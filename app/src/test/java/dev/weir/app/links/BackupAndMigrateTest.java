package dev.weir.app.links;

import static dev.weir.app.cli.Run.weir;
import static dev.weir.app.database.Database.await;
import static dev.weir.app.links.LinkNode.DOCS;
import static dev.weir.app.links.LinkNode.NOBODY;
import static dev.weir.app.links.LinkNode.proving;
import static dev.weir.app.links.model.LinkOutcome.Kind.CREATED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.app.cli.Run;
import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.links.archive.LinkArchiveTest;
import dev.weir.app.links.model.LinkOutcome;
import dev.weir.app.links.model.LinkToken;
import dev.weir.app.links.model.PortableLink;
import dev.weir.app.links.write.IdempotentRequest;
import dev.weir.app.links.write.NewLink;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code weir backup} and {@code weir migrate}, on a store with links in every state. */
class BackupAndMigrateTest {
  private final FakeClock clock = LinkNode.newClock();
  @TempDir Path folder;

  private LinkNode open(DatabaseLocation location) {
    return new LinkNode(location, clock, same -> same);
  }

  @Test
  void aBackupOfAStoreInUseRestoresWhole() throws IOException {
    Path data = folder.resolve("my data?#%20");
    Path restored = Files.createDirectory(folder.resolve("restored"));
    List<PortableLink> before;
    try (LinkNode live = open(DatabaseLocation.folder(data))) {
      LinkArchiveTest.fill(live);
      before = LinkArchiveTest.export(live);

      Run run = weir("backup", "--data", data, restored.resolve("weir.db"));

      assertThat(run.status()).as(run.err()).isZero();
      assertThat(restored.toFile().list()).containsExactly("weir.db");
    }
    try (LinkNode copy = open(DatabaseLocation.folder(restored))) {
      assertThat(LinkArchiveTest.export(copy)).isEqualTo(before);
    }
    assertRefused(weir("backup", "--data", data, restored.resolve("weir.db")), "already exists");
    assertRefused(weir("backup", "--data", data, folder.resolve("no/such.db")), "no such folder");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "PGBOUNCER"})
  void aMigrationCarriesEveryRowOnceTheServerHasStopped(TestDatabase kind) {
    String uri = kind.newUri();
    var once = new IdempotentRequest("a-key-of-twenty-characters", "create");
    List<PortableLink> links;
    List<Long> rows;
    LinkOutcome made;
    LinkToken token;
    try (LinkNode sqlite = open(DatabaseLocation.folder(folder))) {
      LinkOutcome first = LinkArchiveTest.fill(sqlite);
      sqlite.create(NOBODY, NewLink.to(DOCS).slug("docs"));
      sqlite.create(NOBODY, NewLink.to(DOCS).startsAt(clock.instant()).replaceQuery(true));
      await(sqlite.links.workspaces().create("shop", null, null));
      // A click written today, or a node that starts could purge this one from click_writers.
      sqlite.visit("manual");
      sqlite.stats(LinkNode.keyed("ann"), first.link().id());
      made = await(sqlite.links.create(NOBODY, NewLink.to(DOCS), once)).value();
      token = await(sqlite.links.token(proving(made.secret()), made.link().id(), null)).value();
      links = LinkArchiveTest.export(sqlite);
      rows = LinkNode.tables().map(sqlite::count).toList();

      assertThat(weir("migrate", "--data", folder, "--database", uri).err()).contains("is in use");
    }

    Path unused = folder.resolve("unused");
    open(DatabaseLocation.folder(unused)).close();
    assertThat(weir("migrate", "--data", unused, "--database", uri).out()).contains("0 links");

    Run run = weir("migrate", "--data", folder, "--database", uri);

    assertThat(run.status()).as(run.err()).isZero();
    try (LinkNode postgres = open(DatabaseLocation.postgres(uri))) {
      assertThat(LinkNode.tables().map(postgres::count)).isEqualTo(rows).doesNotContain(0L);
      assertThat(LinkArchiveTest.export(postgres)).isEqualTo(links);
      assertThat(postgres.get(proving(token.token()), made.link().id())).isEqualTo(made.link());
      assertThat(await(postgres.links.create(NOBODY, NewLink.to(DOCS), once)).value())
          .isEqualTo(made);
      assertThat(postgres.create(NOBODY, NewLink.to(DOCS)).kind()).isEqualTo(CREATED);
    }
    assertRefused(
        weir("migrate", "--data", folder, "--database", uri), "already holds Weir's data");
  }

  @Test
  void aWrongCallNamesItsCauseAndNoPassword() {
    Path file = folder.resolve("copy.db");
    open(DatabaseLocation.folder(folder)).close();

    assertRefused(weir("backup", "--data", folder.resolve("typo"), file), "holds no Weir data");
    assertRefused(weir("backup", "--database", "postgres://127.0.0.1/x", file), "pg_dump");
    assertRefused(weir("migrate", "--data", folder), "--database postgresql://");
    assertRefused(
        weir("migrate", "--data", folder, "--database", "mysql://127.0.0.1/x"), "must look like");
    String nobodyThere = "postgresql://me:p@ss%2Fword@127.0.0.1:" + Ports.free() + "/x";
    Run run = weir("migrate", "--data", folder, "--database", nobodyThere);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err())
        .contains("Cannot open postgresql://127.0.0.1", "refused")
        .doesNotContain("word");
  }

  private static void assertRefused(Run run, String cause) {
    assertThat(run.err()).contains(cause);
    assertThat(run.status()).isEqualTo(2);
  }
}
