package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.cli.install.InstallCommand;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.util.Properties;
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
            InDoubtCommand.class,
            PairCommand.class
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

    private Main() {}

    public static void main(String[] arguments) {
        Properties logging = System.getProperties();
        logging.putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
        logging.putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        logging.putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
        logging.putIfAbsent("org.slf4j.simpleLogger.showLogName", "false");
        logging.putIfAbsent("org.slf4j.simpleLogger.log.org.apache.activemq", "warn");
        System.exit(new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler(Main::explain)
                .execute(arguments));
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
