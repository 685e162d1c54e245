package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.group.Groups;
import io.parley.engine.host.Host;
import io.parley.engine.link.Router;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.protocol.Content;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.DialogSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Dynamic routing: asks a database's configuration service for a route or binding that is missing (RTE-11). */
public final class DynamicRouting {
    public static final String MISSING_ROUTE = "MissingRoute";
    static final String MISSING_BINDING = "MissingRemoteServiceBinding";
    public static final String WAITING =
            "Waiting for the service " + BuiltIns.CONFIGURATION_SERVICE + " to end its dialog about this service.";

    /** How long to wait for an answer, and how long that answer then stays valid. */
    private static final int PATIENCE_SECONDS = 600;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final BodyWriter bodyWriter;
    private final Transmissions transmissions;
    private final Lifecycle lifecycle;
    private final Router router;
    private final Initiators initiators;
    private final Map<List<String>, Question> questions = new LinkedHashMap<>();

    private record Question(UUID handle, long againMillis) {}

    public DynamicRouting(
            Host host,
            State state,
            Turn turn,
            BodyWriter bodyWriter,
            Transmissions transmissions,
            Lifecycle lifecycle,
            Router router,
            Initiators initiators) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.bodyWriter = bodyWriter;
        this.transmissions = transmissions;
        this.lifecycle = lifecycle;
        this.router = router;
        this.initiators = initiators;
    }

    /** Whether messages must wait for the configuration service's answer. Asks it, unless it was asked recently. */
    public boolean holds(String database, String service, String what) {
        if (service.equals(BuiltIns.CONFIGURATION_SERVICE)
                || !router.names(database, BuiltIns.CONFIGURATION_SERVICE, null)) {
            return false;
        }
        List<String> key = List.of(database, service, what);
        Question known = questions.get(key);
        Endpoint asking = known == null ? null : state.endpoint(known.handle);
        if (asking != null && !asking.state().isEnded()) {
            return true;
        }
        if (known != null && known.againMillis > turn.nowMillis) {
            return false;
        }
        questions.values().removeIf(old -> old.againMillis + 1000L * PATIENCE_SECONDS <= turn.nowMillis);
        questions.put(key, new Question(ask(database, service, what), turn.nowMillis + 1000L * PATIENCE_SECONDS));
        return true;
    }

    public void tend(Endpoint endpoint) {
        if (!endpoint.deleted
                && (endpoint.state() == DialogState.ERROR || endpoint.state() == DialogState.DISCONNECTED_INBOUND)
                && endpoint.info.service().equals(BuiltIns.BROKER_SERVICE)
                && endpoint.info.contract().equals(BuiltIns.CONFIGURATION)) {
            lifecycle.end(endpoint, null, false);
            transmissions.retryDelayed();
        }
    }

    private UUID ask(String database, String service, String what) {
        Catalog catalog = state.catalog;
        DialogSpec spec = new DialogSpec(
                BuiltIns.BROKER_SERVICE,
                BuiltIns.CONFIGURATION_SERVICE,
                null,
                BuiltIns.CONFIGURATION,
                PATIENCE_SECONDS,
                false);
        GroupInfo group = Groups.of(
                host.newId(), database, requireNonNull(catalog.service(database, BuiltIns.BROKER_SERVICE)), null);
        Endpoint dialog = requireNonNull(
                initiators.open(initiators.initiator(catalog, host.newId(), spec, group, null, null), group));
        String type = BuiltIns.CONFIGURATION + "/" + what;
        String body = "<" + what + " xmlns=\"" + type + "\"><SERVICE_NAME>" + ErrorBody.escape(service)
                + "</SERVICE_NAME></" + what + ">";
        initiators.send(
                dialog, bodyWriter.store(Content.ofUtf16(new byte[0], body).encode(), type));
        return dialog.handle();
    }
}
