package dev.weir.app.fuzz;

import dev.weir.internal.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** An upstream on loopback for a whole run. Unlike {@code FakeApi}, it remembers no connection. */
final class FuzzUpstream {
  interface Conversation {
    void hold(Socket gateway) throws IOException;
  }

  private final Executor threads =
      Executors.newCachedThreadPool(DaemonThreads.named("fuzz-upstream"));
  private final AtomicReference<Throwable> finding = new AtomicReference<>();
  private final ServerSocket listener;

  FuzzUpstream(Conversation conversation) {
    try {
      listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.execute(() -> accept(conversation));
  }

  String authority() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** Throws what a conversation has found since the last call. */
  void reportFindings() {
    Throwable found = finding.getAndSet(null);
    if (found != null) {
      throw new AssertionError("At the upstream: " + found.getMessage(), found);
    }
  }

  private void accept(Conversation conversation) {
    try {
      while (true) {
        Socket gateway = listener.accept();
        threads.execute(() -> converse(conversation, gateway));
      }
    } catch (IOException e) {
      finding.set(e);
    }
  }

  private void converse(Conversation conversation, Socket gateway) {
    try (gateway) {
      try {
        gateway.setTcpNoDelay(true);
        conversation.hold(gateway);
      } catch (AssertionError | RuntimeException e) {
        finding.set(e); // Before the close, which lets the input's run end.
      }
    } catch (IOException closed) {
      // The gateway may cut off any call.
    }
  }
}
