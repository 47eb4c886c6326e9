package dev.weir.app.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SchemaTest {
  @Test
  void theManualNamesTheFormatOfTheLastMigration() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/reference/compatibility.md")))
        .filteredOn(line -> line.startsWith("| The database"))
        .singleElement()
        .asString()
        .contains("| " + Schema.version() + " |");
  }

  @Test
  void everyMigrationFileIsListedAndNumberedInTurn() {
    assertThat(Path.of("src/main/resources/dev/weir/app/database").toFile().list())
        .filteredOn(name -> name.endsWith(".sql"))
        .containsExactlyInAnyOrderElementsOf(Schema.MIGRATIONS);
    for (int i = 0; i < Schema.MIGRATIONS.size(); i++) {
      assertThat(Schema.MIGRATIONS.get(i)).startsWith("V" + (i + 1) + "__");
    }
  }
}
