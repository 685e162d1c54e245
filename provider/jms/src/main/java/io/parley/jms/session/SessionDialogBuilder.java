package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.api.Dialog;
import io.parley.api.DialogBuilder;
import io.parley.api.ParleyException;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.error.Errors;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** {@link DialogBuilder} on a session. */
final class SessionDialogBuilder implements DialogBuilder {
    private final SessionDialogs dialogs;
    private final String from;
    private String to = "";
    private String contract = BuiltIns.DEFAULT;
    private int lifetimeSeconds = DialogSpec.DEFAULT_LIFETIME_SECONDS;
    private boolean encrypted;
    private @Nullable UUID broker;
    private @Nullable UUID relatedDialog;
    private @Nullable UUID relatedGroup;

    SessionDialogBuilder(SessionDialogs dialogs, String from) {
        this.dialogs = dialogs;
        this.from = from;
    }

    @Override
    public DialogBuilder to(String service) {
        to = requireNonNull(service, "service");
        return this;
    }

    @Override
    public DialogBuilder broker(UUID brokerId) {
        broker = requireNonNull(brokerId, "brokerId");
        return this;
    }

    @Override
    public DialogBuilder contract(String name) {
        contract = requireNonNull(name, "contract");
        return this;
    }

    @Override
    public DialogBuilder lifetime(Duration lifetime) {
        long seconds = (SessionDialogs.millisOf(lifetime) + 999) / 1000;
        if (seconds < 1 || seconds > Integer.MAX_VALUE) {
            throw new ParleyException(
                    Errors.LIFETIME_OUT_OF_RANGE,
                    "A dialog's lifetime must be 1 to 2147483647 seconds, not " + lifetime + ".",
                    null);
        }
        lifetimeSeconds = (int) seconds;
        return this;
    }

    @Override
    public DialogBuilder encrypted() {
        encrypted = true;
        return this;
    }

    @Override
    public DialogBuilder relatedTo(Dialog dialog) {
        relatedDialog = dialog.handle();
        relatedGroup = null;
        return this;
    }

    @Override
    public DialogBuilder inGroup(UUID groupId) {
        relatedGroup = requireNonNull(groupId, "groupId");
        relatedDialog = null;
        return this;
    }

    @Override
    public Dialog open() {
        DialogSpec spec = new DialogSpec(from, to, broker, contract, lifetimeSeconds, encrypted);
        return dialogs.dialog(dialogs.call(transaction ->
                        new Request.BeginDialog(transaction, dialogs.database, spec, relatedDialog, relatedGroup))
                .handle());
    }
}
