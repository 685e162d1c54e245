package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.console.diagnose.Diagnosis;
import io.parley.console.diagnose.Finding;
import io.parley.console.json.Json;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.FileDescriptor;
import java.io.PrintWriter;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley diagnose}. */
@Command(
        name = "diagnose",
        description = "Says why messages do not flow: between two services, in one dialog, or anywhere in an instance.",
        sortOptions = false,
        sortSynopsis = false)
final class DiagnoseCommand implements Callable<Integer> {
    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(
            names = {"-d", "--database"},
            paramLabel = "DATABASE",
            description = "The initiating service's database; parley by default.")
    private @Nullable String database;

    @Option(
            names = "--from-service",
            paramLabel = "NAME",
            description = "The initiator; the built-in one of JMS clients by default.")
    private String from = BuiltIns.CLIENT_SERVICE;

    @Option(names = "--to-service", paramLabel = "NAME", description = "Check the way to this service.")
    private @Nullable String to;

    @Option(names = "--contract", paramLabel = "NAME", description = "DEFAULT by default.")
    private String contract = BuiltIns.DEFAULT;

    @Option(
            names = "--encrypted",
            description = "The dialogs ask for encryption, as BEGIN DIALOG does unless told otherwise.")
    private boolean encrypted;

    @Option(
            names = "--dialog",
            paramLabel = "ID",
            description = "Tell the story of the dialog with this handle or conversation id.")
    private @Nullable UUID dialog;

    @Mixin
    private SecondTarget secondTarget = new SecondTarget();

    @Option(names = "--format", paramLabel = "text|json", description = "Text by default.")
    private Style style = Style.TEXT;

    @Override
    public Integer call() {
        if (to == null && !from.equals(BuiltIns.CLIENT_SERVICE)) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "--from-service needs --to-service.");
        }
        try (Port near = target.open(false);
                Port far =
                        !secondTarget.isGiven() ? null : secondTarget.target().open(false)) {
            Diagnosis diagnosis = new Diagnosis(near, far);
            List<String> story = dialog == null ? List.of() : diagnosis.checkDialog(dialog);
            if (to != null) {
                diagnosis.checkPath(new Diagnosis.Path(
                        requireNonNullElse(database, target.database), from, to, contract, encrypted));
            } else if (dialog == null) {
                diagnosis.checkInstance(Diagnosis.PATIENCE);
            }
            print(story, diagnosis.findings());
            return diagnosis.findings().stream().anyMatch(finding -> finding.level() == Finding.Level.ERROR) ? 1 : 0;
        }
    }

    private void print(List<String> story, List<Finding> findings) {
        PrintWriter out = Main.writerOf(FileDescriptor.out);
        if (style == Style.JSON) {
            out.println(Json.of(Json.object(
                    "story",
                    story,
                    "findings",
                    findings.stream().map(Finding::toJson).toList())));
        } else {
            story.forEach(line -> out.println(Printer.visible(line, false)));
            for (Finding finding : findings) {
                out.println(finding.level() + " " + finding.code() + ", on "
                        + (finding.side().equals("far") ? "the far" : "this") + " instance: "
                        + Printer.visible(finding.text(), false));
                if (finding.statement() != null) {
                    out.println("    " + Printer.visible(finding.statement(), false));
                }
            }
            if (findings.isEmpty()) {
                System.err.println("Nothing is wrong.");
            }
        }
        out.flush();
    }
}
