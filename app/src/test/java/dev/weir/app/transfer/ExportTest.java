package dev.weir.app.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.app.cli.Run;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.links.Links;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.PortableLink;
import dev.weir.app.links.model.Visitor;
import dev.weir.app.links.redirect.Visit;
import dev.weir.app.links.write.LinkEdit;
import dev.weir.app.links.write.NewLink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExportTest extends TransferCase {
  private static final LinkCaller OWNER =
      new LinkCaller("tenant:acme", "a hint", null, "192.0.2.1", null);
  private static final List<String> TITLES =
      List.of("=1+1", "'=1+1", " +x", "@a", "-", "a;=b", "\"q\"\n\nr ", "NULL", "'tis");

  private Links links;

  @BeforeEach
  void fill() {
    try (Database database = Database.open(DatabaseLocation.folder(data()));
        Links started = Links.start(database, LinkSettings.defaults())) {
      links = started;
      for (String title : TITLES) {
        create(
            NewLink.to("https://example.com/")
                .reuse(false)
                .title(title)
                .tags(List.of(title.strip().substring(0, 1))));
      }
      String moved =
          create(
              NewLink.to("https://example.com/old")
                  .slug("-日本")
                  .tags(List.of("a|b", "c,d"))
                  .ttlSeconds(3600L)
                  .forwardQuery(true));
      links
          .update(OWNER, moved, new LinkEdit().destination("https://example.com/new?a=1,2"), null)
          .join();
      create(NewLink.to("https://example.com/root").slug("_root"));
      String limited = create(NewLink.to("https://example.com/few").slug("007").maxClicks(5L));
      links
          .follow(
              new Visit(
                  Domain.FIRST,
                  limited,
                  new Visitor(false, false, "curl/8", "https://example.org/", null)))
          .join();
      links.delete(OWNER, create(NewLink.to("https://example.com/gone").slug("gone")), null).join();
    }
  }

  @Test
  void jsonLosesNothing() {
    Path copy = copyBy("json");
    assertThat(stored(copy)).hasSize(TITLES.size() + 4).isEqualTo(stored(data()));
  }

  @Test
  void csvBringsBackEveryLivingLinkWithItsCode() {
    List<PortableLink> living =
        stored(data()).stream().filter(link -> !link.details().deleted()).toList();
    assertThat(stored(copyBy("csv")))
        .hasSize(TITLES.size() + 3)
        .usingRecursiveComparison()
        .ignoringFields("details")
        .isEqualTo(living);
  }

  @Test
  void aDisabledLinkInTheCsvIsAlreadyThereOrComesInDisabled() {
    String csv = export("csv").replace(",5,false,false,", ",5,false,true,");
    Path copy = folder.resolve("copy");
    assertThat(importing(copy, csv.getBytes(UTF_8)).err()).isEmpty();
    assertThat(stored(copy))
        .filteredOn(link -> link.details().disabled())
        .extracting(PortableLink::slug, link -> link.details().spentClicks())
        .containsExactly(tuple("007", 1L));

    String again = Run.weir("links", "export", "--data", copy).out();
    assertThat(again).isEqualTo(csv);
    assertThat(importing(copy, again.getBytes(UTF_8)).out())
        .contains("Added 0 links from Weir: 12 already there, 0 skipped.");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "PGBOUNCER"})
  void postgresTakesInAndGivesOutWhatSqliteDoes(TestDatabase kind) {
    importing("slug,url\nAb,https://example.com/1\naB,https://example.com/2\n");
    String json = export("json");
    String uri = kind.newUri();

    // Neither of these may set up tables in what could be the wrong database.
    assertThat(onPostgres(uri, json, "import", "-", "--dry-run").out())
        .contains("Would add 15 links");
    Run empty = onPostgres(uri, "", "export");
    assertThat(empty.status()).isEqualTo(2);
    assertThat(empty.err()).contains("holds no Weir data");

    assertThat(onPostgres(uri, json, "import", "-").out()).contains("Added 15 links");
    assertThat(onPostgres(uri, json, "import", "-").out()).contains("15 already there");
    String more = "slug,url\nAB,https://example.com/3\nAb,https://example.com/4\n";
    Run dry = onPostgres(uri, more, "import", "-", "--dry-run");
    assertThat(dry.out()).contains("Would add 1 link", "1 skipped");
    assertThat(dry.err()).contains(":3: Ab: ", "another destination");

    assertThat(onPostgres(uri, "", "export", "--format=json").out()).isEqualTo(json);
    assertThat(onPostgres(uri, "", "export").out()).isEqualTo(export("csv"));
  }

  @Test
  void noCellIsAFormulaInASpreadsheet() {
    assertThat(export("csv"))
        .contains(",'=1+1,'=,", ",''=1+1,", ",' +x,", ",'@a,", ",'-日本,", ",\"a;=b\",", ",'tis,");
  }

  @Test
  void aMistypedFolderIsNotAnEmptyExport() {
    Run run = Run.weir("links", "export", "--data", folder.resolve("dta"));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
  }

  private static Run onPostgres(String uri, String input, String... args) {
    return Run.weirWith(
        Map.of("WEIR_DATABASE", uri),
        input.getBytes(UTF_8),
        Stream.concat(Stream.of("links"), Stream.of(args)).toArray());
  }

  private Path copyBy(String format) {
    Path copy = folder.resolve("copy");
    byte[] file = export(format).getBytes(UTF_8);
    Run run = importing(copy, file);
    assertThat(run.err()).isEmpty();
    assertThat(run.out()).contains("from Weir");
    assertThat(importing(data(), file).out()).contains("Added 0 links", "0 skipped");
    return copy;
  }

  private String export(String format) {
    return Run.weir("links", "export", "--format", format, "--data", data()).out();
  }

  private String create(NewLink link) {
    return links.create(OWNER, link, null).join().value().link().id();
  }
}
