package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Plural;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley messages}. All but send and import are the statements of the same names. */
@Command(name = "messages", description = "Finds messages, and puts them right.", synopsisSubcommandLabel = "COMMAND")
final class MessagesCommand {
    private static final String YES = "Do not ask first.";

    @Command(
            name = "list",
            description = "Lists messages, and removes none.",
            sortOptions = false,
            sortSynopsis = false)
    int list(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(names = "--count", description = "Print only how many there are.") boolean counts,
            @Option(
                            names = "--format",
                            paramLabel = "table|csv|json",
                            defaultValue = "table",
                            description = "table by default.")
                    Printer.Format format) {
        String statement = "LIST MESSAGES FROM " + choice.requirePlace().written();
        try (Port port = target.open(false)) {
            MessageSession session = new MessageSession(port, target, choice);
            if (counts) {
                System.out.println(session.numbers(statement + choice.clause("PREVIEW = ON"))
                        .get(0));
                return 0;
            }
            Printer printer = new Printer(
                    format,
                    Main.writerOf(FileDescriptor.out),
                    Main.writerOf(FileDescriptor.err),
                    Main.isAtTerminal() && format == Printer.Format.TABLE);
            long rows = session.run(statement + choice.clause(), printer, printer::isBroken);
            if (choice.limit == null && rows == 100) {
                printer.complain("These are the first 100. For others, give --limit or --after.");
            }
            return printer.isBroken() ? 1 : 0;
        }
    }

    @Command(name = "send", description = "Sends one message.", sortOptions = false, sortSynopsis = false)
    int send(@Mixin BrokerTarget target, @Mixin MessageChoice choice, @Mixin MessageDraft draft) throws IOException {
        Place to = choice.requirePlace();
        refuseChoice(choice.narrows() || choice.after != null, "send");
        try (Port port = target.open(false)) {
            new MessageSession(port, target, choice).remarkOn(to);
            draft.send(port, requireNonNullElse(choice.database, target.database), to, choice.key);
        }
        System.out.println("Sent 1 message to " + to + ".");
        return 0;
    }

    @Command(name = "purge", description = "Deletes messages.", sortOptions = false, sortSynopsis = false)
    int purge(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        Place from = choice.requirePlace();
        return shift(
                target, choice, yes, null, "PURGE MESSAGES FROM " + from.written(), "Purge", "Purged", " from " + from);
    }

    @Command(
            name = "move",
            description = "Moves messages, in their order, to another queue or a service.",
            sortOptions = false,
            sortSynopsis = false)
    int move(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(names = "--to-queue", paramLabel = "NAME", description = "Where they go.") @Nullable String queue,
            @Option(names = "--to-service", paramLabel = "NAME", description = "Or the service that gets them.")
                    @Nullable
                    String service,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        if ((queue == null) == (service == null)) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Give one of --to-queue NAME and --to-service NAME.");
        }
        Place from = choice.requirePlace();
        Place to = queue == null
                ? Place.of(Place.Sort.SERVICE, requireNonNull(service))
                : Place.of(Place.Sort.QUEUE, queue);
        return shift(
                target,
                choice,
                yes,
                to,
                "MOVE MESSAGES FROM " + from.written() + " TO " + to.written(),
                "Move",
                "Moved",
                " from " + from + " to " + to);
    }

    @Command(
            name = "replay",
            description =
                    "Sends dead letters where they were going: all, or those for one queue, subscription or service.",
            sortOptions = false,
            sortSynopsis = false)
    int replay(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        Place place = choice.place();
        boolean all = place == null
                || (place.sort() == Place.Sort.QUEUE && place.name().equalsIgnoreCase(BuiltIns.DEAD_LETTERS));
        return shift(
                target,
                choice,
                yes,
                null,
                "REPLAY MESSAGES" + (all ? "" : " FOR " + requireNonNull(place).written()),
                "Replay",
                "Replayed",
                " from the dead letters" + (all ? "" : " to " + place));
    }

    @Command(
            name = "export",
            description = "Writes messages as JSON Lines, and removes none.",
            sortOptions = false,
            sortSynopsis = false)
    int export(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(names = "--to", paramLabel = "FILE", description = "A new file; standard output by default.")
                    @Nullable
                    Path file) {
        Place from = choice.requirePlace();
        try (Port port = target.open(false)) {
            long count = new MessageExport(
                            new MessageSession(port, target, choice),
                            "EXPORT MESSAGES FROM " + from.written() + choice.clause())
                    .to(file);
            (file == null ? System.err : System.out)
                    .println("Exported " + Plural.of(count, "message") + " from " + from + ".");
            return 0;
        }
    }

    @Command(
            name = "import",
            description = "Sends the messages in a file of JSON Lines. Run again, it goes on where it stopped.",
            sortOptions = false,
            sortSynopsis = false)
    int importFile(
            @Mixin BrokerTarget target,
            @Mixin MessageChoice choice,
            @Option(names = "--from", required = true, paramLabel = "FILE", description = "What export wrote.")
                    Path file,
            @Option(names = "--again", description = "Send all of it, though this file has been imported there before.")
                    boolean again,
            @Option(
                            names = {"-y", "--yes"},
                            hidden = true)
                    boolean unused) {
        Place to = choice.requirePlace();
        refuseChoice(choice.narrows() || choice.key != null, "import");
        try (Port port = target.open(false)) {
            new MessageSession(port, target, choice).remarkOn(to);
            System.out.println(new MessageImport(port, requireNonNullElse(choice.database, target.database), to, file)
                    .run(again, choice.after));
            return 0;
        }
    }

    /** Counts, asks, and then acts on no message that came after the count. */
    private static int shift(
            BrokerTarget target,
            MessageChoice choice,
            boolean yes,
            @Nullable Place to,
            String statement,
            String verb,
            String did,
            String where)
            throws IOException {
        try (Port port = target.open(false)) {
            MessageSession session = new MessageSession(port, target, choice);

            if (to != null) {
                session.remarkOn(to);
            }
            if (!yes) {
                List<Long> preview = session.numbers(statement + choice.clause("PREVIEW = ON"));
                if (preview.get(0) > 0) {
                    System.err.print(verb + " " + Plural.of(preview.get(0), "message") + where + "? [y/N] ");
                    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
                    if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
                        System.err.println((answer == null ? System.lineSeparator() : "")
                                + "Nothing was done. Answer y, or give --yes.");
                        return 1;
                    }
                }
                choice.through = preview.get(1);
            }
            List<Long> result = session.numbers(statement + choice.clause());
            System.out.println(did + " " + Plural.of(result.get(0), "message") + where + ".");
            return result.get(1) == 0 ? 0 : 1;
        }
    }

    private static void refuseChoice(boolean given, String command) {
        if (given) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The command " + command + " chooses no messages. Leave out the options that do.");
        }
    }
}
