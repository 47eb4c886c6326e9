package dev.weir.app.gateway;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.Logged;
import dev.weir.app.cli.Served;
import dev.weir.testing.Eventually;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One gateway with TLS of its own is the HTTPS upstream of another. */
class TlsTest extends GatewayCase {
  @TempDir static Path folder;

  @BeforeAll
  static void makeCertificates() throws Exception {
    make("ec", "ec -pkeyopt ec_paramgen_curve:P-256");
    make("rsa", "rsa:2048");
  }

  @Test
  void bothEndsSpeakTlsAndTheUpstreamsNameIsChecked() {
    start(OPEN, "--tls-cert", cert("ec"), "--tls-key", key("ec"));
    assertThat(through("localhost", cert("ec"))).isEqualTo(200);
    assertThat(api.lastHead()).contains("X-Forwarded-Proto: https");
    try (var log = new Logged("dev.weir.app.gateway")) {
      assertThat(through("127.0.0.1", cert("ec"))).isEqualTo(502);
      assertThat(log.lines()).anyMatch(line -> line.contains("names matching IP address"));
    }
    assertThat(through("localhost", cert("rsa"))).isEqualTo(502);
    assertThat(api.heads()).hasSize(1);
  }

  @Test
  void aRenewedCertificateIsServedWithNoRestart() throws IOException {
    Files.copy(cert("ec"), cert("live"));
    Files.copy(key("ec"), key("live"));
    start(OPEN, "--tls-cert", cert("live"), "--tls-key", key("live"));
    Files.copy(cert("rsa"), cert("live"), REPLACE_EXISTING);
    Files.copy(key("rsa"), key("live"), REPLACE_EXISTING);
    try (Served front = front("localhost", cert("rsa"))) {
      Eventually.until("it is served", () -> front.get("/").send().status() == 200);
    }
  }

  @Test
  void oneFileWithBothPartsReadsAsAnEditorSavedIt() throws IOException {
    String both = "Bag Attributes\n" + Files.readString(cert("rsa")) + Files.readString(key("rsa"));
    Path file = Files.writeString(cert("both"), both.replace("\n", " \r\n"), UTF_16);
    start(OPEN, "--tls-cert", file, "--tls-key", file);
    assertThat(through("localhost", file)).isEqualTo(200);
  }

  @Test
  void theWrongFilesAreNamedAtTheStart() {
    assertThatThrownBy(() -> start(OPEN, "--tls-cert", cert("ec"), "--tls-key", key("rsa")))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("rsa.key is not");
    assertThatThrownBy(() -> start(OPEN, "--tls-cert", key("ec"), "--tls-key", cert("ec")))
        .hasMessageContaining("ec.key: holds no CERTIFICATE");
  }

  private int through(String host, Path trusted) {
    try (Served front = front(host, trusted)) {
      return front.get("/").send().status();
    }
  }

  private Served front(String host, Path trusted) {
    return Served.with()
        .policy(OPEN)
        .start("--upstream", "https://" + host + ":" + weir.port(), "--upstream-ca", trusted);
  }

  private static void make(String name, String kind) throws Exception {
    String command =
        "%s req -x509 -nodes -subj /CN=%s -addext subjectAltName=DNS:localhost -newkey %s -keyout %s.key -out %s.pem"
            .formatted(Programs.find("openssl"), name, kind, name, name);
    assertThat(new ProcessBuilder(command.split(" ")).directory(folder.toFile()).start().waitFor())
        .isZero();
  }

  private static Path cert(String name) {
    return folder.resolve(name + ".pem");
  }

  private static Path key(String name) {
    return folder.resolve(name + ".key");
  }
}
