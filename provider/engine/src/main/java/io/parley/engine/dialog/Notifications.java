package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.group.Groups;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.QueueMonitor;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Content;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Definition.Notification;
import io.parley.protocol.catalog.Definition.QueueEvent;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Event notifications on queues, and the dialog that each one keeps open (ACT-9 to ACT-11, PSN-3). */
public final class Notifications {
    private static final DateTimeFormatter POST_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final BodyWriter bodyWriter;
    private final Lifecycle lifecycle;
    private final Initiators initiators;
    private final Set<QueueState> monitored = new LinkedHashSet<>();
    private final Set<QueueState> touched = new LinkedHashSet<>();

    /** The notifications by the handle of their dialog. Valid for the catalog version {@link #version}. */
    private Map<UUID, Entry> byHandle = Map.of();

    private long version = -1;

    public Notifications(
            Host host,
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            BodyWriter bodyWriter,
            Lifecycle lifecycle,
            Initiators initiators) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.bodyWriter = bodyWriter;
        this.lifecycle = lifecycle;
        this.initiators = initiators;
    }

    public void touch(QueueState queue) {
        if (queue.monitor != null) {
            touched.add(queue);
        }
    }

    public void received(QueueState queue, boolean idle) {
        requireNonNull(queue.monitor).received(idle, turn.nowMillis);
        touched.add(queue);
    }

    /** Catches up with the catalog, and evaluates the monitors. True if that may have left work on the agenda. */
    public boolean tend() {
        boolean ended = refresh();
        if (touched.isEmpty()) {
            return ended;
        }
        for (QueueState state : List.copyOf(touched)) {
            QueueMonitor monitor = state.monitor;
            if (monitor != null && monitor.needsReader(state, turn.nowMillis)) {
                state.lastActivatedMillis = turn.nowMillis;
                raise(
                        monitor.database,
                        requireNonNull(this.state.catalog.queue(monitor.database, monitor.queue)),
                        QueueEvent.QUEUE_ACTIVATION);
            }
        }
        touched.clear();
        return true;
    }

    /** Drops the notification whose dialog this is, if the dialog has broken. */
    public void tend(Endpoint endpoint) {
        if (endpoint.deleted
                || (endpoint.state() != DialogState.ERROR && endpoint.state() != DialogState.DISCONNECTED_INBOUND)
                || !endpoint.info.service().equals(BuiltIns.EVENT_SERVICE)) {
            return;
        }
        refresh();
        Entry entry = byHandle.get(endpoint.handle());
        if (entry != null) {
            ErrorBody failure = endpoint.progress.failure();
            host.warn("The event notification '" + entry.definition().name() + "' was dropped, because its dialog "
                    + (failure == null ? "was ended by the far side." : "failed: " + failure.description())
                    + " Create it again.");
            recorder.emit(new Change.Dropped(
                    entry.database(), Kind.NOTIFICATION, entry.definition().name()));
        }
    }

    public void queueDropped(String database, String queue) {
        on(database, queue)
                .forEach(entry -> recorder.emit(new Change.Dropped(
                        database, Kind.NOTIFICATION, entry.definition().name())));
    }

    public void raise(String database, Definition.Queue queue, QueueEvent event) {
        refresh();
        Set<List<String>> fannedIn = new HashSet<>();
        for (Entry entry : on(database, Kind.QUEUE.key(queue.name()))) {
            Notification notification = (Notification) entry.definition();
            if (notification.events().contains(event)
                    && (!notification.fanIn()
                            || fannedIn.add(List.of(notification.service(), String.valueOf(notification.broker()))))) {
                Endpoint dialog = dialogOf(entry, notification);
                if (dialog != null && dialog.state().allowsSend()) {
                    initiators.send(
                            dialog,
                            bodyWriter.store(
                                    Content.ofUtf16(new byte[0], body(event, database, queue))
                                            .encode(),
                                    BuiltIns.EVENT));
                }
            }
        }
    }

    private List<Entry> on(String database, String queue) {
        return state.catalog.entries(database, Kind.NOTIFICATION).stream()
                .filter(entry -> Kind.QUEUE
                        .key(((Notification) entry.definition()).queue())
                        .equals(queue))
                .toList();
    }

    private UUID handleOf(Entry entry) {
        Notification notification = (Notification) entry.definition();
        return Ids.derive("notification", state.instance, entry.id(), notification.service(), notification.broker());
    }

    private @Nullable Endpoint dialogOf(Entry entry, Notification notification) {
        UUID handle = handleOf(entry);
        Endpoint known = state.endpoint(handle);
        if (known != null) {
            return known;
        }
        Catalog catalog = state.catalog;
        UUID broker = notification.broker() == null
                ? requireNonNull(catalog.database(entry.database())).broker()
                : notification.broker();
        DialogSpec spec = new DialogSpec(
                BuiltIns.EVENT_SERVICE,
                notification.service(),
                broker,
                BuiltIns.EVENT_CONTRACT,
                DialogSpec.DEFAULT_LIFETIME_SECONDS,
                false);
        GroupInfo group = Groups.of(
                host.newId(),
                entry.database(),
                requireNonNull(catalog.service(entry.database(), BuiltIns.EVENT_SERVICE)),
                null);
        return initiators.open(initiators.initiator(catalog, handle, spec, group, null, null), group);
    }

    private String body(QueueEvent event, String database, Definition.Queue queue) {
        int dot = queue.name().indexOf('.');
        return "<EVENT_INSTANCE>" + element("EventType", event)
                + element("PostTime", POST_TIME.format(Instant.ofEpochMilli(turn.nowMillis)))
                + element("SPID", 0) + element("ServerName", state.instance) + element("LoginName", "sa")
                + element("UserName", "dbo")
                + element(
                        "DatabaseName",
                        requireNonNull(state.catalog.database(database)).name())
                + element("SchemaName", dot < 0 ? "dbo" : queue.name().substring(0, dot))
                + element("ObjectName", queue.name().substring(dot + 1)) + element("ObjectType", "QUEUE")
                + "</EVENT_INSTANCE>";
    }

    private static String element(String name, Object value) {
        return "<" + name + ">" + ErrorBody.escape(value.toString()) + "</" + name + ">";
    }

    /** Catches up with the catalog. Returns false if it has not changed. */
    private boolean refresh() {
        if (version == this.state.catalogVersion) {
            return false;
        }
        version = this.state.catalogVersion;
        Map<UUID, Entry> before = byHandle;
        byHandle = new LinkedHashMap<>();
        Set<QueueState> wanted = new LinkedHashSet<>();
        for (Entry entry : this.state.catalog.everywhere(Kind.NOTIFICATION)) {
            byHandle.put(handleOf(entry), entry);
            Notification notification = (Notification) entry.definition();
            Definition.Queue queue = this.state.catalog.queue(entry.database(), notification.queue());
            Definition.Database database = this.state.catalog.database(entry.database());
            if (notification.events().contains(QueueEvent.QUEUE_ACTIVATION)
                    && queue != null
                    && queue.enabled()
                    && database != null
                    && database.enabled()) {
                wanted.add(monitor(entry.database(), Kind.QUEUE.key(queue.name())));
            }
        }
        for (QueueState state : monitored) {
            if (!wanted.contains(state)) {
                requireNonNull(state.monitor).alarm.cancel();
                state.monitor = null;
            }
        }
        monitored.clear();
        monitored.addAll(wanted);
        for (UUID handle : before.keySet()) {
            Endpoint dialog = byHandle.containsKey(handle) ? null : this.state.endpoint(handle);
            if (dialog != null) {
                lifecycle.end(dialog, null, false);
            }
        }
        return true;
    }

    private QueueState monitor(String database, String queue) {
        QueueState state = this.state.queue(database, queue);
        if (state.monitor == null) {
            state.monitor = new QueueMonitor(database, queue, alarms.create(() -> touch(state)));
            touched.add(state);
        }
        return state;
    }
}
