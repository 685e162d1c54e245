package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.port.Content;
import io.parley.engine.port.DialogSpec;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Dynamic routing: asks a database's configuration service for a route or binding that is missing (RTE-11). */
final class DynamicRouting {
    static final String MISSING_ROUTE = "MissingRoute";
    static final String MISSING_BINDING = "MissingRemoteServiceBinding";
    static final String WAITING =
            "Waiting for the service " + BuiltIns.CONFIGURATION_SERVICE + " to end its dialog about this service.";

    /** How long an answer may take, and how long it then holds. */
    private static final int PATIENCE_SECONDS = 600;

    private final Core core;
    private final Map<List<String>, Question> questions = new LinkedHashMap<>();

    private record Question(UUID handle, long againMillis) {}

    DynamicRouting(Core core) {
        this.core = core;
    }

    /** Whether messages must wait for an answer. Asks, unless that has been done lately. */
    boolean holds(String database, String service, String what) {
        if (service.equals(BuiltIns.CONFIGURATION_SERVICE)
                || !core.router.names(database, BuiltIns.CONFIGURATION_SERVICE, null)) {
            return false;
        }
        List<String> key = List.of(database, service, what);
        Question known = questions.get(key);
        Endpoint asking = known == null ? null : core.state.endpoint(known.handle);
        if (asking != null && !asking.state().isEnded()) {
            return true;
        }
        if (known != null && known.againMillis > core.nowMillis) {
            return false;
        }
        questions.values().removeIf(old -> old.againMillis + 1000L * PATIENCE_SECONDS <= core.nowMillis);
        questions.put(key, new Question(ask(database, service, what), core.nowMillis + 1000L * PATIENCE_SECONDS));
        return true;
    }

    void tend(Endpoint endpoint) {
        if (!endpoint.deleted
                && (endpoint.state() == DialogState.ERROR || endpoint.state() == DialogState.DISCONNECTED_INBOUND)
                && endpoint.info.service().equals(BuiltIns.BROKER_SERVICE)
                && endpoint.info.contract().equals(BuiltIns.CONFIGURATION)) {
            core.lifecycle.end(endpoint, null, false);
            core.transmitter.retryDelayed();
        }
    }

    private UUID ask(String database, String service, String what) {
        Catalog catalog = core.state.catalog;
        DialogSpec spec = new DialogSpec(
                BuiltIns.BROKER_SERVICE,
                BuiltIns.CONFIGURATION_SERVICE,
                null,
                BuiltIns.CONFIGURATION,
                PATIENCE_SECONDS,
                false);
        GroupInfo group = Groups.of(
                core.host.newId(), database, requireNonNull(catalog.service(database, BuiltIns.BROKER_SERVICE)), null);
        Endpoint dialog = requireNonNull(core.performer.open(
                core.conversations.initiator(catalog, core.host.newId(), spec, group, null, null), group));
        String type = BuiltIns.CONFIGURATION + "/" + what;
        String body = "<" + what + " xmlns=\"" + type + "\"><SERVICE_NAME>" + ErrorBody.escape(service)
                + "</SERVICE_NAME></" + what + ">";
        core.performer.send(
                dialog, core.store(Content.ofUtf16(new byte[0], body).encode(), type));
        return dialog.handle();
    }
}
