package io.parley.console.diagnose;

import io.parley.protocol.DialogReport;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Execution;
import io.parley.protocol.Health;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.Plural;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds why messages do not flow. It changes nothing, though it may open a link. */
public final class Diagnosis {
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    private final List<Finding> findings = new ArrayList<>();
    private final Side near;
    private final @Nullable Side far;

    /** A dialog that somebody wants to begin. */
    public record Path(String database, String from, String to, String contract, boolean encrypted) {}

    /** Both ports need CONTROL SERVER. */
    public Diagnosis(Port near, @Nullable Port far) {
        this.near = new Side(near, "this", findings);
        this.far = far == null ? null : new Side(far, "far", findings);
    }

    /** What keeps work from flowing now. It dials nothing, and is cheap enough to ask every few seconds. */
    public static List<Finding> ofFlow(Port port, Health health) {
        List<Finding> findings = new ArrayList<>();
        Side side = new Side(port, new Request.Inventory(new UUID(0, 0), List.of()), health, "this", findings);
        new InstanceCheck(side, null, PATIENCE).checkFlow();
        return findings;
    }

    /** The errors come first. */
    public List<Finding> findings() {
        return findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::level))
                .toList();
    }

    public Diagnosis checkPath(Path path) {
        new PathCheck(near, far, path).run();
        return this;
    }

    public Diagnosis checkInstance(Duration patience) {
        new InstanceCheck(near, far, patience).run();
        return this;
    }

    /** Checks a dialog, given by a handle or its conversation id, and returns its story. */
    public List<String> checkDialog(UUID id) {
        List<String> lines = new ArrayList<>();
        List<DialogReport> here = storiesOf(near.port, near.databases(), id);
        UUID conversation = here.isEmpty() ? id : here.get(0).view().conversation();
        tell(near, here, conversation, lines);
        if (far != null) {
            tell(far, storiesOf(far.port, far.databases(), conversation), conversation, lines);
        }
        if (lines.isEmpty()) {
            near.error(
                    "no-dialog",
                    "No dialog has the handle or id " + id + ". It has ended, or its transaction did not commit.");
        }
        return lines;
    }

    private void tell(Side side, List<DialogReport> stories, UUID conversation, List<String> lines) {
        for (DialogReport story : stories) {
            EndpointView view = story.view();
            lines.add((view.initiator() ? "Initiator '" : "Target '") + view.service() + "' in database '"
                    + story.database() + "', handle " + view.handle() + ", is " + view.state() + " with '"
                    + view.farService() + "'. It has sent " + Plural.of(story.sent(), "message") + ", of which "
                    + view.untransmitted() + " wait, and " + story.received() + " have arrived."
                    + (story.locked() ? " A transaction holds its group." : ""));
            story.steps()
                    .forEach(step -> lines.add("  " + Instant.ofEpochMilli(step.atMillis()) + " message "
                            + step.sequence() + " of type '" + step.type() + "': "
                            + step.place().name().toLowerCase(Locale.ROOT).replace('_', ' ')));
            if (story.failure() != null) {
                side.error(
                        "dialog-failed",
                        "The dialog failed with error " + story.failure().code() + ": "
                                + story.failure().description());
            }
            if (story.trouble() != null) {
                InstanceCheck.failing(side, story.database(), story.trouble());
            }
            Optional.ofNullable(side.catalog.queue(story.database(), story.queue()))
                    .ifPresent(queue -> side.checkQueue(story.database(), queue));
            if (view.untransmitted() > 0) {
                lines.add("  " + view.transmissionStatus());
                if (story.steps().stream()
                        .anyMatch(step -> step.place() == DialogReport.Place.WAITING_TO_GO
                                && side.health.nowMillis() - step.atMillis() >= PATIENCE.toMillis())) {
                    side.error("transmission-stuck", view.transmissionStatus());
                }
                if (view.initiator()) {
                    new PathCheck(
                                    side,
                                    side == near ? far : near,
                                    new Path(
                                            story.database(),
                                            view.service(),
                                            view.farService(),
                                            view.contract(),
                                            story.encrypted()))
                            .run();
                }
            }
        }
        side.port.call(new Request.Trace(0, false)).stream()
                .filter(event -> conversation.equals(event.conversation()))
                .forEach(event -> lines.add(Instant.ofEpochMilli(event.atMillis()) + " " + event.kind().label + " "
                        + event.subclass() + ": " + event.text()));
    }
    /** The sides of the dialog with this handle, or with this conversation id in one of the databases. */
    public static List<DialogReport> storiesOf(Port port, Stream<String> databases, UUID id) {
        List<DialogReport> byHandle = port.call(new Request.GetStory(id));
        return !byHandle.isEmpty()
                ? byHandle
                : databases
                        .flatMap(database -> rows(
                                port,
                                database,
                                "SELECT TOP (1) conversation_handle FROM sys.conversation_endpoints WHERE conversation_id = '"
                                        + id + "'")
                                .stream())
                        .findFirst()
                        .map(row -> port.call(new Request.GetStory(UUID.fromString(row.get(0)))))
                        .orElse(List.of());
    }

    public static List<List<String>> rows(Port port, String database, String query) {
        return port.execute(Execution.alone(database, "diagnose", query)).stream()
                .filter(Output.Values.class::isInstance)
                .map(row -> ((Output.Values) row)
                        .cells().stream()
                                .map(cell -> String.valueOf(cell.text()))
                                .toList())
                .toList();
    }
}
