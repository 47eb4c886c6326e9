package dev.weir.app.links;

import static dev.weir.app.database.Database.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.database.Database;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.links.model.Workspace;
import dev.weir.app.links.storage.WorkspaceTable;
import dev.weir.testing.Eventually;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WorkspaceRotationTest {
  @Test
  void anApiKeyTakesAWorkspaceBackEvenWhileTheHolderOfItsTokenRotatesIt() {
    try (LinkNode node = LinkNode.on(TestDatabase.POSTGRES)) {
      Workspaces workspaces = node.links.workspaces();
      Workspace leaked = await(workspaces.create("Agent", "key1", "tenant:acme")).workspace();
      var holderHasWritten = new CompletableFuture<Boolean>();
      var holderMayCommit = new CompletableFuture<Boolean>();
      node.database.write(
          sql -> {
            WorkspaceTable.replaceToken(sql, leaked, "the holder's next token", "key1");
            holderHasWritten.complete(true);
            return holderMayCommit.join();
          });
      holderHasWritten.join();

      var byKey = workspaces.rotate(leaked.id(), "key1", "tenant:acme");
      try {
        Eventually.until("the key's rotation waits", () -> isWaitingForALock(node.database));
      } finally {
        holderMayCommit.complete(true);
      }

      assertThat(await(workspaces.findByToken(await(byKey).token()))).isPresent();
      assertThat(await(workspaces.findByToken("the holder's next token"))).isEmpty();
    }
  }

  private static boolean isWaitingForALock(Database database) {
    String query =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    return await(database.read(sql -> sql.exists(query)));
  }
}
