package dev.weir.app.links.clicks;

import static dev.weir.app.database.Database.await;
import static dev.weir.app.links.LinkNode.DOCS;
import static dev.weir.app.links.LinkNode.keyed;
import static dev.weir.app.links.LinkNode.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.database.TestDatabase;
import dev.weir.app.links.LinkNode;
import dev.weir.app.links.write.NewLink;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SumLimitsTest {
  private static final String UP_TO =
      "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?) ";

  @AutoClose private final LinkNode node = LinkNode.on(TestDatabase.SQLITE);

  @Test
  void atMost100000LinksAreAddedUpAndTheirTop300ReferrersAreNamed() {
    write(
        UP_TO
            + "INSERT INTO links (id, created_at, used_at, clicks, spent, account, soft, imported,"
            + " expires_at, forward_query, deleted, disabled, pinned, destination_key, words, tags,"
            + " destination) SELECT n, 0, 0, 1, 0, 'ann', 0, 0, 0, 0, 0, 0, 0, '', '', '', '' FROM numbers",
        100_000);
    write(
        UP_TO
            + "INSERT INTO link_clicks SELECT n, ?, 'human', '', '', '', 'site' || n, n FROM numbers",
        301,
        node.clock.instant());

    assertThat(sum(null).totalClicks()).isEqualTo(100_000);
    assertThat(sum(null).referrers())
        .hasSize(300)
        .last()
        .isEqualTo(new ClickStats.Count("site2", 2));

    node.create(keyed("ann"), NewLink.to(DOCS).tags(List.of("few")));
    assertThat(refusal(() -> sum(null))).hasMessageContaining("at most 100000 links");
    assertThat(sum("few").links()).isOne();
  }

  private void write(String statement, Object... args) {
    await(node.database.write(sql -> sql.update(statement, args)));
  }

  private ClickStats sum(String tag) {
    return await(node.links.totalStats(keyed("ann"), tag, null, null, null));
  }
}
