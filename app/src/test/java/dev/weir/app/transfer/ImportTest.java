package dev.weir.app.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.app.cli.Run;
import dev.weir.app.links.model.PortableLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest extends TransferCase {
  @Test
  void aSecondRunChangesNothingAndNothingIsOverwritten() {
    String file =
        "slug,url\na,https://example.com/1\nA,https://example.com/2\n,https://example.com/3\n";
    assertThat(importing(file).out()).contains("Added 3 links");
    List<PortableLink> before = stored(data());
    Run again = importing(file);
    assertThat(again.out()).contains("Added 0 links", "3 already there");
    assertThat(again.status()).isZero();
    assertThat(importing("slug,url\na,https://example.com/other\n").err())
        .contains(":2: a: ", "another destination");
    assertThat(stored(data())).isEqualTo(before);
  }

  @Test
  void anImportSaysWhenItsDatabaseIsNew() throws IOException {
    Path file =
        Files.writeString(folder.resolve("links.csv"), "slug,url\na,https://example.com/\n");
    assertThat(Run.weir("links", "import", file, "--data", data(), "--dry-run").err())
        .contains("database would be new");
    assertThat(Run.weir("links", "import", file, "--data", data()).err())
        .contains("database is new", "another --data or --database");
    assertThat(Run.weir("links", "import", file, "--data", data()).err()).isEmpty();
  }

  @Test
  void eachRowThatIsNotCarriedIsNamedWithItsReasonAndTheRestGoIn() {
    Run run =
        importing(
            """
            slug,url,clicks,created,password,status
            ok,https://example.com/
            js,javascript:alert(1)
            api,https://example.com/
            none,
            many,https://example.com/,lots
            when,https://example.com/,1,yesterday
            shut,https://example.com/,1,,hunter2
            gone,https://example.com/,1,,,Deleted
            1.20E+35,https://example.com/
            wide,https://example.com/?a=1,2,3,4,5,6
            open,"https://example.com/
            null,https://example.com/
            Total,,3
            """);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("Added 2 links", "10 skipped");
    assertThat(run.err())
        .hasLineCount(10)
        .containsSubsequence(
            ":3: js: ",
            ":4: api: ",
            "own paths",
            ":5: none: it has no destination",
            "clicks is \"lots\"",
            "created is \"yesterday\"",
            "has a password",
            "deleted",
            "a spreadsheet",
            "more cells",
            ":12: open: a quote")
        .doesNotContain("hunter2");
    assertThat(stored(data())).extracting(PortableLink::slug).containsExactly("ok", "null");
  }

  @Test
  void aTableWithNoHeaderKeepsItsSlugApartFromItsUrl() {
    importing("https://example.com/a;menu\nhttps://example.com/?b=1,2;list\n");
    assertThat(stored(data()))
        .extracting(PortableLink::slug, PortableLink::destination)
        .containsExactly(
            tuple("menu", "https://example.com/a"), tuple("list", "https://example.com/?b=1,2"));
  }

  @Test
  void aSlugThatASpreadsheetMadeANumberIsTakenFromItsShortUrl() {
    importing(
        "shortCode,shortUrl,longUrl\n7,https://s.test/007,https://example.com/\n",
        "--no-forward-query");
    assertThat(stored(data()))
        .extracting(PortableLink::slug, PortableLink::forwardQuery)
        .containsExactly(tuple("007", false));
  }

  @Test
  void aBasePathIsNoPartOfASlugThatIsANumber() {
    importing(
        """
        shortCode,shortUrl,longUrl
        abc,https://s.test/go/abc,https://example.com/
        007,https://s.test/go/007,https://example.com/
        8,s.test/go/008/?from=a/b,https://example.com/
        1.20E+35,https://s.test/go/12e34,https://example.com/
        1.5,https://s.test/go/1.50,https://example.com/
        42,https://s.test/go/other,https://example.com/
        """);
    assertThat(stored(data()))
        .extracting(PortableLink::slug)
        .containsExactly("abc", "007", "008", "12e34", "1.50", "42");
  }

  @Test
  void wholeNumbersThatJsonWritesWithAPointAreWhole() {
    importing(
        "[{\"slug\":\"a\",\"url\":\"https://example.com/\",\"clicks\":100.0,\"created\":1711377000.0}]");
    assertThat(stored(data()))
        .extracting(PortableLink::clicks, link -> link.createdAt().getEpochSecond())
        .containsExactly(tuple(100L, 1711377000L));
  }

  @Test
  void aRowThatIsTooLongIsNamed() {
    assertThat(importing("slug,url,note\na,https://example.com/," + "x".repeat(1 << 20)).err())
        .contains(":2: a: ", "too long");
  }

  @Test
  void otherColumnsCanBeNamed() {
    importing(
        "Kürzel;Ziel\na;https://example.com/\n",
        "--columns=slug=Kürzel,url=Ziel",
        "--forward-query");
    assertThat(stored(data()))
        .extracting(PortableLink::slug, PortableLink::forwardQuery)
        .containsExactly(tuple("a", true));
  }

  @Test
  void columnsCanBeNamedAsInTheLinkApi() {
    importing(
        "A,B,C,D\na,https://example.com/,2020-01-02T00:00:00Z,2120-01-02T00:00:00Z\n",
        "--columns=slug=A,destination_url=B,created_at=C,expires_at=D");
    assertThat(stored(data()))
        .extracting(PortableLink::slug, PortableLink::createdAt, PortableLink::expiresAt)
        .containsExactly(
            tuple(
                "a", Instant.parse("2020-01-02T00:00:00Z"), Instant.parse("2120-01-02T00:00:00Z")));
  }

  @Test
  void theZeroTimeOfGoMeansThatALinkDoesNotExpire() {
    importing("slug,url,expires_at\na,https://example.com/,0001-01-01T00:00:00Z\n");
    assertThat(stored(data())).singleElement().matches(link -> link.expiresAt() == null);
  }

  @Test
  void aDateAtTheEndSettlesThoseBeforeIt() {
    importing(
        "slug,url,created\na,https://example.com/,03/04/2024\nb,https://example.com/,13/04/2024\n");
    assertThat(stored(data()).get(0).createdAt()).isEqualTo("2024-04-03T00:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "slug,url,created~a,https://example.com/,03/04/2024|:2: the date \"03/04/2024\" is ambiguous",
        "slug,url,created~a,https://example.com/,13/04/2024~b,https://example.com/,04/13/2024|:3: the dates",
        "{\"links\":[{\"slug\":\"a\",\"url\":\"https://example.com/\"},~{\"sl|:2: the JSON is broken",
        "[{\"a\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]}]|nested too deeply",
        "{\"format\":\"weir-links\",\"version\":2,\"links\":[]}|newer Weir",
        "{\"error\":\"Unauthorized\"}|nothing in it has a slug",
        "name,age~Al,3|starts with: name, age",
        "~|is empty",
      })
  void aFaultOfTheWholeFileStopsItBeforeAnythingIsStored(String file, String message) {
    Run run = importing(file.replace('~', '\n'));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(data()).doesNotExist();
  }

  /** The first and the last of two pages, each with its link at the @. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{'total':2,'data':[@]}|{'total':2,'data':[@]}",
        "{'links':{'link_1':@},'stats':{'total_links':'2'}}|{'links':{'link_1':@},'stats':{'total_links':2}}",
        "{'list_complete':false,'links':[@]}|{'list_complete':true,'links':[@]}",
        "{'links':[@],'pagination':{'next':'p2'}}|{'links':[@],'pagination':{'next':null}}",
        "{'links':[@],'pagination':{'total':2}}|{'links':[@],'pagination':{'total':2,'next':''}}",
        "{'links':[@],'pagination':{'total':2,'next':''}}|{'links':[@],'pagination':{'total':2,'next':'p2'}}",
        "{'shortUrls':{'data':[@],'pagination':{'totalItems':2}}}|{'shortUrls':{'data':[@],'pagination':{'totalItems':2}}}",
      })
  void onePageOfALongerExportGetsAWarningAndJoinedPagesDoNot(String first, String last) {
    String link = "{'shortCode':'%s','longUrl':'https://example.com/'}";
    String one = first.replace("@", link.formatted("a")).replace('\'', '"');
    String two = last.replace("@", link.formatted("b")).replace('\'', '"');
    assertThat(importing(one).err()).contains("one page of a longer export");
    Run joined = importing(one + two);
    assertThat(joined.err()).isEmpty();
    assertThat(joined.out()).contains("Added 1 link from Shlink: 1 already there");
  }

  @Test
  void aDryRunSaysExactlyWhatWouldHappenAndStoresNothing() {
    String file =
        IntStream.range(0, 520)
            .mapToObj(i -> "s" + i % 515 + ",https://example.com/" + i + "\n")
            .collect(Collectors.joining("", "slug,url\n", ""));
    assertThat(importing(file, "--dry-run").out()).contains("Would add 515 links", "5 skipped");
    assertThat(data()).doesNotExist();

    importing("slug,url\ns7,https://example.com/7\ns8,https://example.com/elsewhere\n");
    Run dry = importing(file, "--dry-run");
    assertThat(stored(data())).hasSize(2);
    Run real = importing(file);
    assertThat(dry).isEqualTo(new Run(1, real.out().replace("Added", "Would add"), real.err()));
  }

  @Test
  void aLinkNamedTotalIsNoRowOfTotals() {
    Run run = importing("slug,url,clicks\ntotal,http://intranet/sums,0E+00\nTotal,,0\n");
    assertThat(run.err()).isEmpty();
    assertThat(stored(data())).extracting(PortableLink::slug).containsExactly("total");
  }

  @Test
  void jsonMayBePastedWithRemarksOrWrittenByPython() {
    Run run =
        importing(
            """
            # Our links
            ```json
            // Two of them
            [{"slug": "a", "url": "https://example.com/#top", "title": NaN, "clicks": NaN},
             {"slug": "b", "url": "https://example.com/", "title": "`b`", "clicks": 2}]
            ```
            """);
    assertThat(run.err()).isEmpty();
    assertThat(stored(data()))
        .extracting(link -> link.destination() + " " + link.title() + " " + link.clicks())
        .containsExactly("https://example.com/#top null 0", "https://example.com/ `b` 2");
  }

  @Test
  void theOwnerIsAKeyThatExists() {
    String key = Run.weir("keys", "create", "--tenant", "acme", "--data", data()).out().strip();
    assertThat(importing("a,https://example.com/", "--owner", "nobody").err())
        .contains("no such key");
    importing("a,https://example.com/", "--owner", key.split("_")[1]);
    assertThat(stored(data()))
        .singleElement()
        .satisfies(link -> assertThat(link.details().account()).contains("acme"));
  }
}
