package dev.weir.app.operators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import dev.weir.app.server.Reply;
import dev.weir.testing.Eventually;
import dev.weir.testing.PostgresServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperatorsInAnOutageTest {
  @Test
  void aMigratedOperatorResetsWhileTheDatabaseIsDownAndIsRecordedOnceItIsBack(
      @TempDir Path folder) {
    String sam =
        Run.weir("operators", "add", "sam", "--role", "support", "--data", folder).out().strip();
    try (var postgres = PostgresServer.start()) {
      String uri = postgres.newDatabase();
      assertThat(Run.weir("migrate", "--data", folder, "--database", uri).status()).isZero();
      try (var node = new OperatedNode(uri)) {
        node.served.get("/v1/x").send();
        postgres.stop();

        assertThat(node.send(sam, "POST /admin/callers/reset", OperatedNode.RESET).status())
            .isEqualTo(204);
        assertThat(node.session(sam + "x").problem()).isEqualTo("401 admin_token_required");

        postgres.restart();
        Eventually.until(
            "the reset is stored",
            () -> {
              Reply trail = node.call(sam, "GET /admin/audit").send();
              return trail.status() == 200 && trail.body().contains("caller.reset");
            });
        assertThat(node.entries("", "action", "target"))
            .containsExactlyInAnyOrder(
                "caller.reset ip:127.0.0.1",
                "database.migrate folder:" + folder,
                "operator.add operator:sam");
      }
    }
  }
}
