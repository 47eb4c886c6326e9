package dev.weir.app.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** A private folder that is removed when the process exits, unless it is killed outright. */
final class TemporaryFolder {
  private TemporaryFolder() {}

  /** A shutdown hook also covers a closed terminal and a second Ctrl-C, which skip a clean stop. */
  static Path create() throws IOException {
    Path folder = Files.createTempDirectory("weir-demo-");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(folder), "weir-demo-cleanup"));
    return folder;
  }

  private static void remove(Path folder) {
    if (!deleteTree(folder)) {
      LoggerFactory.getLogger(TemporaryFolder.class).warn("Could not remove {}.", folder);
    }
  }

  /** Follows no symbolic link. A file that a running node deletes meanwhile is no failure. */
  private static boolean deleteTree(Path path) {
    File[] children = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
    if (children != null) {
      for (File child : children) {
        deleteTree(child.toPath());
      }
    }
    return path.toFile().delete() || Files.notExists(path);
  }
}
