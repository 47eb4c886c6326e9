package dev.weir.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.app.BadInput;
import dev.weir.app.cli.serve.DemoCommand;
import dev.weir.app.cli.serve.Preloader;
import dev.weir.app.cli.serve.ServeCommand;
import dev.weir.app.node.NodeSettings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** The {@code weir} command. */
@Command(
    name = "weir",
    description = "Rate limits and short links for APIs whose clients retry and forget.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ServeCommand.class,
          DemoCommand.class,
          ReplayCommand.class,
          PolicyCommand.class,
          LinksCommand.class,
          KeysCommand.class,
          TenantsCommand.class,
          OperatorsCommand.class,
          UsageCommand.class,
          AlertsCommand.class,
          BackupCommand.class,
          MigrateCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private final Map<String, String> environment;
  private final InputStream in;

  private Main(Map<String, String> environment, InputStream in) {
    this.environment = environment;
    this.in = in;
  }

  public static void main(String[] args) {
    // Reading every command's flags takes a fifth of a second, which two common ones are spared.
    List<Class<?>> commands =
        switch (args.length == 0 ? "" : args[0]) {
          case "serve" -> {
            Preloader.json();
            yield List.of(ServeCommand.class);
          }
          case "policy" -> List.of(PolicyCommand.class);
          default -> COMMANDS;
        };
    // Not System.out, which hides a failed write, such as one to a full disk.
    var out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    var err = new PrintWriter(System.err, true, UTF_8);
    System.exit(run(commandLine(commands, System.getenv(), System.in, out, err), args));
  }

  static CommandLine commandLine(
      Map<String, String> environment, InputStream in, PrintWriter out, PrintWriter err) {
    return commandLine(COMMANDS, environment, in, out, err);
  }

  private static CommandLine commandLine(
      List<Class<?>> commands,
      Map<String, String> environment,
      InputStream in,
      PrintWriter out,
      PrintWriter err) {
    var weir = new CommandLine(new Main(environment, in));
    commands.forEach(weir::addSubcommand);
    return weir.setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((wrong, args) -> ErrorReporter.reportUsageError(wrong))
        .setExecutionExceptionHandler(
            (thrown, command, parsed) -> ErrorReporter.report(thrown, err));
  }

  static int run(CommandLine weir, String... args) {
    try {
      String damaged = damaged(args, environment(weir.getCommandSpec()));
      if (damaged != null) {
        return ErrorReporter.report(
            new BadInput(
                damaged
                    + " holds bytes that the locale cannot read. Give it in UTF-8, with LC_ALL=C.UTF-8."),
            weir.getErr());
      }
      int status = weir.execute(args);
      return weir.getOut().checkError() && status == 0
          ? ErrorReporter.reportLostOutput(weir.getErr())
          : status;
    } catch (OutOfMemoryError | StackOverflowError | LinkageError error) {
      return ErrorReporter.report(error, weir.getErr());
    } finally {
      weir.getErr().flush();
    }
  }

  /** Java turns each such byte into U+FFFD, which would make Müller and Möller one tenant. */
  private static @Nullable String damaged(String[] args, Map<String, String> environment) {
    Map<String, String> given = new TreeMap<>(environment);
    given.keySet().removeIf(name -> !name.startsWith("WEIR_"));
    for (int i = 0; i < args.length; i++) {
      given.put("Argument " + (i + 1), args[i]);
    }
    given.values().removeIf(value -> value.indexOf('\uFFFD') < 0);
    return given.keySet().stream().findFirst().orElse(null);
  }

  /** The settings that {@code weir serve} would have with these variables, and no others. */
  public static NodeSettings serveSettings(Map<String, String> environment) {
    var nowhere = new PrintWriter(Writer.nullWriter());
    CommandLine weir =
        commandLine(
            List.of(ServeCommand.class),
            environment,
            InputStream.nullInputStream(),
            nowhere,
            nowhere);
    ServeCommand serve =
        weir.parseArgs("serve").subcommand().commandSpec().commandLine().getCommand();
    return serve.settings();
  }

  /** The environment variables of the call that {@code command} is part of. */
  public static Map<String, String> environment(CommandSpec command) {
    return ((Main) command.root().userObject()).environment;
  }

  /** The standard input of the call that {@code command} is part of. */
  static InputStream in(CommandSpec command) {
    return ((Main) command.root().userObject()).in;
  }

  public static final class Version implements IVersionProvider {
    public static String number() {
      return ResourceBundle.getBundle("dev.weir.app.cli.build").getString("version");
    }

    @Override
    public String[] getVersion() {
      return new String[] {"weir " + number()};
    }
  }
}
