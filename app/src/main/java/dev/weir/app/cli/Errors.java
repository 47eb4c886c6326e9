package dev.weir.app.cli;

import dev.weir.app.BadInput;
import dev.weir.app.Causes;
import dev.weir.app.Failure;
import dev.weir.app.Nearest;
import dev.weir.app.database.Unavailable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ends a command into one message and an exit status. */
final class Errors {
  private static final int FAILED = 1;
  private static final int BAD_INPUT = 2;

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  /** What stands before a URI's host. */
  private static final Pattern USER_INFO = Pattern.compile("(?<=://)[^\\s/]*@");

  private Errors() {}

  static int wrongCall(ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    PrintWriter err = command.getErr();
    if (wrong.getCause() instanceof BadInput bad) {
      return report(bad, err);
    }
    print(err, String.valueOf(wrong.getMessage()));
    if (String.valueOf(wrong.getMessage()).startsWith("Missing required subcommand")) {
      command.usage(err);
    } else {
      suggest(wrong, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return BAD_INPUT;
  }

  static int report(Throwable thrown, PrintWriter err) {
    Throwable cause = Causes.unwrap(thrown);
    LoggerFactory.getLogger(Errors.class).debug("The command ended", thrown);
    print(err, describe(cause));
    boolean badInput =
        cause instanceof BadInput
            || cause instanceof NoSuchFileException
            || cause instanceof AccessDeniedException;
    return badInput ? BAD_INPUT : FAILED;
  }

  static int lostOutput(PrintWriter err) {
    print(err, "Could not write all of the result to standard output.");
    return FAILED;
  }

  /** picocli suggests only the flags that start as the wrong one does. */
  private static void suggest(ParameterException wrong, PrintWriter err) {
    if (wrong instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()) {
      String typed = unmatched.getUnmatched().get(0).split("=", 2)[0];
      var flags = wrong.getCommandLine().getCommandSpec().optionsMap().keySet();
      err.println("The nearest flag is " + Nearest.to(typed, flags) + ".");
    } else {
      UnmatchedArgumentException.printSuggestions(wrong, err);
    }
  }

  private static String describe(Throwable cause) {
    if (cause instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file. Check the path.";
    }
    if (cause instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied.";
    }
    if (cause instanceof OutOfMemoryError) {
      return "Out of memory. Allow more, as with JAVA_OPTS=-Xmx2g.";
    }
    if (cause instanceof BadInput
        || cause instanceof Failure
        || cause instanceof Unavailable
        || cause instanceof IOException) {
      return String.valueOf(cause.getMessage());
    }
    return "Unexpected failure: " + cause + ". Run with WEIR_LOG_LEVEL=debug to see where.";
  }

  /** Messages quote input, which must neither steer the terminal nor give away a password. */
  static String printable(String message) {
    return USER_INFO.matcher(CONTROL.matcher(message).replaceAll("?")).replaceAll("***@");
  }

  private static void print(PrintWriter err, String message) {
    err.println("weir: " + printable(message));
  }
}
