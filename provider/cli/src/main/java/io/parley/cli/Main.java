package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.cli.install.InstallCommand;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.BufferedWriter;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Properties;
import java.util.logging.Level;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Results go to standard output, errors and progress to standard error. Exit status: 0 done, 1 failed, 2 wrong call. */
@Command(
        name = "parley",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = {
            ServerCommand.class,
            InstallCommand.class,
            SqlCommand.class,
            ScriptCommand.class,
            MessagesCommand.class,
            ConsoleCommand.class,
            DiagnoseCommand.class,
            TraceCommand.class,
            InDoubtCommand.class,
            PairCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            VerifyCommand.class
        },
        description = "Ordered, transactional conversations between services.")
public final class Main {
    /** The version in the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Parley " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }

    /** Held here, since the JDK forgets a logger's level with the logger. */
    private static final java.util.logging.Logger GRPC = java.util.logging.Logger.getLogger("org.apache.ratis");

    private Main() {}

    public static void main(String[] arguments) {
        Properties logging = System.getProperties();
        logging.putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
        logging.putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        logging.putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
        logging.putIfAbsent("org.slf4j.simpleLogger.showLogName", "false");
        logging.putIfAbsent("org.slf4j.simpleLogger.log.org.apache.activemq", "warn");
        logging.putIfAbsent("org.slf4j.simpleLogger.log.org.apache.ratis", "error");
        GRPC.setLevel(Level.SEVERE);
        System.exit(new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main::explain)
                .execute(arguments));
    }

    /** In UTF-8, whatever the locale, so that no character is lost in a pipe. */
    static PrintWriter writerOf(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }

    /** Whether both standard input and output are a terminal. From Java 22 to 24 there is a console even if they are not. */
    @SuppressWarnings("SystemConsoleNull")
    static boolean isAtTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Runtime.version().feature() < 22
                            || (Boolean) Console.class.getMethod("isTerminal").invoke(console));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java 22 has Console.isTerminal", e);
        }
    }

    private static int explain(Exception failure, CommandLine command, CommandLine.ParseResult parsed)
            throws Exception {
        if (!(failure instanceof BrokerException refusal)) {
            throw failure;
        }
        command.getErr().println("parley: " + refusal.getMessage());
        return refusal.number() == Errors.BAD_ARGUMENT ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
    }
}
