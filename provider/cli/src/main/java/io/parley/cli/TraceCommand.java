package io.parley.cli;

import io.parley.console.json.Json;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.TraceEvent;
import java.io.FileDescriptor;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley trace}. */
@Command(
        name = "trace",
        description = "Prints a broker's recent events, and then follows them.",
        sortOptions = false,
        sortSynopsis = false)
final class TraceCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 100;

    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(names = "--event", paramLabel = "NAME", split = ",", description = "Only these: ${COMPLETION-CANDIDATES}.")
    private List<TraceEvent.Kind> kinds = new ArrayList<>();

    @Option(names = "--dialog", paramLabel = "ID", description = "Only those of this conversation id or handle.")
    private @Nullable UUID dialog;

    @Option(
            names = "--match",
            paramLabel = "TEXT",
            description = "Only those that contain this, such as a service's name.")
    private String match = "";

    @Option(names = "--recent", description = "Print what is kept, and stop.")
    private boolean recent;

    @Option(names = "--format", paramLabel = "text|json", description = "Text by default.")
    private Style style = Style.TEXT;

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = Main.writerOf(FileDescriptor.out);
        try (Port port = target.open(false)) {
            UUID wanted = dialog == null
                    ? null
                    : port.call(new Request.GetStory(dialog)).stream()
                            .map(story -> story.view().conversation())
                            .findFirst()
                            .orElse(dialog);
            long last = 0;
            while (true) {
                List<TraceEvent> events = port.call(new Request.Trace(last, !recent));
                events.stream()
                        .filter(event -> (kinds.isEmpty() || kinds.contains(event.kind()))
                                && (wanted == null || wanted.equals(event.conversation()))
                                && event.text().contains(match))
                        .map(this::lineOf)
                        .forEach(out::println);
                long newest =
                        events.isEmpty() ? last : events.get(events.size() - 1).sequence();
                if (last > 0 && newest - last > events.size()) {
                    System.err.println((newest - last - events.size()) + " events came too fast, and were lost.");
                }
                last = newest;
                if (out.checkError() || recent) {
                    return out.checkError() ? 1 : 0;
                }
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    private String lineOf(TraceEvent event) {
        Instant time = Instant.ofEpochMilli(event.atMillis());
        return style == Style.JSON
                ? Json.of(Json.object(
                        "sequence",
                        event.sequence(),
                        "time",
                        time,
                        "id",
                        event.kind().id,
                        "event",
                        event.kind().label,
                        "subclass",
                        event.subclass(),
                        "database",
                        event.database(),
                        "conversation",
                        event.conversation(),
                        "text",
                        event.text()))
                : Printer.visible(
                        time + " " + event.kind().label + (event.subclass().isEmpty() ? "" : ", " + event.subclass())
                                + (event.conversation() == null ? "" : " [" + event.conversation() + "]") + ": "
                                + event.text(),
                        false);
    }
}
