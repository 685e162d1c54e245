package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.capacity.Quotas;
import io.parley.engine.capacity.Shares;
import io.parley.engine.definition.DefinitionRules;
import io.parley.engine.definition.DefinitionStatements;
import io.parley.engine.dialog.Initiators;
import io.parley.engine.group.Replies;
import io.parley.engine.group.Staging;
import io.parley.engine.host.Host;
import io.parley.engine.link.Admission;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.state.Call;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.engine.table.UsageAccount;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks and stages SEND. Delivery problems never fail it (XMT-2). */
public final class Sends {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final Access access;
    private final Shares shares;
    private final BodyWriter bodyWriter;
    private final Quotas quotas;
    private final Staging staging;
    private final Initiators initiators;
    private final Replies replies;
    private final DefinitionStatements definitions;
    private final Conversations conversations;
    private final Topics topics;

    public Sends(
            Host host,
            State state,
            Turn turn,
            Access access,
            Shares shares,
            BodyWriter bodyWriter,
            Quotas quotas,
            Staging staging,
            Initiators initiators,
            Replies replies,
            DefinitionStatements definitions,
            Conversations conversations,
            Topics topics) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.access = access;
        this.shares = shares;
        this.bodyWriter = bodyWriter;
        this.quotas = quotas;
        this.staging = staging;
        this.initiators = initiators;
        this.replies = replies;
        this.definitions = definitions;
        this.conversations = conversations;
        this.topics = topics;
    }

    public List<UUID> send(Request.Send request, Call call) {
        try {
            return stage(request, call);
        } catch (BrokerException refusal) {
            replies.requireLate(request.reply(), request.target(), refusal, call);
            checkSize(request, call);
            bodyWriter.requireRoom();
            replies.stageLate(store(request, request.type(), call), call);
            return List.of();
        }
    }

    private static void checkSize(Request.Send request, Call call) {
        Limits.check(
                "The message",
                lengthOf(request, call.transaction()),
                Limits.MESSAGE_BYTES,
                "bytes",
                Errors.MESSAGE_TOO_LARGE);
    }

    private List<UUID> stage(Request.Send request, Call call) {
        access.send(call.database(), request.target());
        checkSize(request, call);
        bodyWriter.requireRoom();
        if (request.target() instanceof Target.ToQueue target) {
            checkPlain(target.key(), target.priority());
            String queue = plainQueue(target, call);
            enqueue(queue, target.key(), target.priority(), storePlain(request, request.nonPersistent(), call), call);
            return List.of();
        }
        if (request.target() instanceof Target.ToTopic target) {
            checkPlain(target.key(), target.priority());
            publish(target, request, call);
            return List.of();
        }
        requireOutboundRoom(call);
        List<UUID> handles = request.target() instanceof Target.ToService target
                ? List.of(toService(target, request, call))
                : toDialogs(((Target.ToDialogs) request.target()).handles(), request, call);
        if (call.waiter().verdict != null) {
            List<Operation> staged = call.transaction().operations;
            state.bodies.remember(staged.get(staged.size() - 1).body(), call.waiter().verdict);
        }
        return handles;
    }

    /** Stages a stored message for a queue or a service that has been checked. Only a new dialog takes more room. */
    public void forward(Target target, Payload payload, Call call) {
        if (target instanceof Target.ToQueue to) {
            enqueue(Kind.QUEUE.key(to.queue()), to.key(), to.priority(), payload, call);
        } else {
            Target.ToService to = (Target.ToService) target;
            requireOutboundRoom(call);
            admit(shares.ofService(call.database(), to.dialog().to()), call);
            sendManaged(to, payload, access.ownerFor(to.dialog()), call);
        }
    }

    private void admit(UsageAccount account, Call call) {
        shares.admit(account, call.transaction().isDraining());
    }

    private void requireOutboundRoom(Call call) {
        quotas.requireOutboundRoom(requireNonNull(call.catalog().database(call.database())));
    }

    private static void checkPlain(@Nullable String key, int priority) {
        checkKey(key);
        if (priority < 0 || priority > 9) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A priority must be 0 to 9, not " + priority + ".");
        }
    }

    private String plainQueue(Target.ToQueue target, Call call) {
        Definition.Queue queue = definitions.queue(target.queue(), target.create(), call);
        String key = Kind.QUEUE.key(queue.name());
        String service = serviceOn(key, call);
        if (service != null) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "Queue '" + queue.name() + "' serves a service, so takes no plain messages. Send to 'service:"
                            + service + "' instead.");
        }
        if (Names.isHidden(key) && !Names.isTemporary(key)) {
            throw new BrokerException(Errors.BAD_DESTINATION, "'" + key + "' is a subscription. Send to its topic.");
        }
        if (!queue.enabled()) {
            throw Admission.disabled(queue);
        }
        quotas.requireRoom(call.database(), queue);
        admit(shares.ofQueue(call.database(), key), call);
        return key;
    }

    /** However many subscribe, the body is stored once. */
    private void publish(Target.ToTopic target, Request.Send request, Call call) {
        List<Definition.Subscription> takers = topics.takers(call.database(), target, call.waiter().matched);
        for (Definition.Subscription taker : takers) {
            admit(
                    taker.dialog() == null
                            ? shares.ofQueue(call.database(), taker.name())
                            : shares.ofService(call.database(), taker.dialog().to()),
                    call);
            if (taker.dialog() != null) {
                requireOutboundRoom(call);
                checkType(taker.dialog().contract(), typeFor(taker.dialog(), request), true, call);
            }
        }
        if (takers.isEmpty()) {
            return;
        }
        boolean lasts = false;
        for (Definition.Subscription taker : takers) {
            lasts |= taker.dialog() != null || (taker.durable() && !request.nonPersistent());
        }
        Payload payload = storePlain(request, !lasts, call);
        for (Definition.Subscription taker : takers) {
            DialogSpec dialog = taker.dialog();
            if (dialog == null) {
                enqueue(taker.name(), target.key(), target.priority(), payload, call);
            } else {
                sendManaged(
                        new Target.ToService(dialog, null, taker.name()),
                        new Payload(
                                payload.body(),
                                payload.lengthBytes(),
                                typeFor(dialog, request),
                                payload.dueAtMillis(),
                                payload.expiresAtMillis(),
                                false),
                        null,
                        call);
            }
        }
    }

    private static String typeFor(DialogSpec subscription, Request.Send request) {
        return subscription.contract().equals(BuiltIns.DEFAULT) ? BuiltIns.DEFAULT : request.type();
    }

    private void enqueue(String queue, @Nullable String key, int priority, Payload payload, Call call) {
        // A delayed message without a key waits in a group of its own, so that it holds up no other.
        boolean alone = key == null && payload.dueAtMillis() != 0;
        UUID id = alone
                ? Ids.derive("delayed", call.database(), queue, host.newId())
                : initiators.derived.of(
                        key == null ? "priority" : "queue", call.database(), queue, key == null ? priority : key);
        GroupInfo group = new GroupInfo(id, call.database(), queue, null, key, key == null && !alone, null);
        staging.stage(call.transaction(), new Operation.Enqueue(group, payload, priority));
    }

    /**
     * Stores the content of a plain message. It is logged, even if non-persistent, if it may be prepared or is large.
     */
    private Payload storePlain(Request.Send request, boolean nonPersistent, Call call) {
        byte[] content = request.content();
        return nonPersistent
                        && call.transaction().branches.isEmpty()
                        && request.rest().isEmpty()
                        && content.length <= Limits.PIECE_BYTES
                ? new Payload(bodyWriter.keepUnlogged(content), content.length, BuiltIns.DEFAULT, 0, 0, true)
                        .timed(turn.nowMillis, request.delayMillis(), request.liveMillis())
                : store(request, BuiltIns.DEFAULT, call);
    }

    private Payload store(Request.Send request, String type, Call call) {
        int length = (int) lengthOf(request, call.transaction());
        return new Payload(bodyWriter.store(request.content(), request.rest()), length, type)
                .timed(turn.nowMillis, request.delayMillis(), request.liveMillis());
    }

    private UUID toService(Target.ToService target, Request.Send request, Call call) {
        checkKey(target.key());
        Definition.Service from = DefinitionRules.checkDialog(target.dialog(), call.catalog(), call.database());
        checkType(target.dialog().contract(), request.type(), true, call);
        checkRetention(from.queue(), call);
        admit(shares.ofService(call.database(), target.dialog().to()), call);
        return sendManaged(target, store(request, request.type(), call), access.ownerFor(target.dialog()), call);
    }

    private UUID sendManaged(Target.ToService target, Payload payload, @Nullable String owner, Call call) {
        SendOrder sendOrder =
                state.sendOrder(initiators.sendOrderOf(call.database(), target.dialog(), target.key(), target.scope()));
        SendOrder.Sender sender = sendOrder.senderOf(owner);
        if (sender.dialog == null && sender.nextHandle == null) {
            sender.nextHandle = host.newId();
        }
        UUID handle = sender.dialog == null ? requireNonNull(sender.nextHandle) : sender.dialog.handle();
        staging.stage(
                call.transaction(),
                new Operation.SendManaged(
                        sendOrder.id, call.database(), target.dialog(), target.key(), handle, payload, owner));
        return handle;
    }

    private List<UUID> toDialogs(List<UUID> handles, Request.Send request, Call call) {
        if (handles.size() > 1 && new HashSet<>(handles).size() < handles.size()) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A send may name each dialog once.");
        }
        List<Endpoint> endpoints = new ArrayList<>(handles.size());
        for (UUID handle : handles) {
            Endpoint endpoint = conversations.lock(handle, call);
            if (!state.stateOf(endpoint).allowsSend()) {
                throw conversations.forbidden(Errors.STATE_FORBIDS_SEND, "send", endpoint);
            }
            checkType(endpoint.info.contract(), request.type(), endpoint.info.initiator(), call);
            checkRetention(endpoint.subqueue.group.info.queue(), call);
            if (endpoint.info.initiator()) {
                admit(shares.of(endpoint.info), call);
            } else if (!shares.mayAnswer(endpoint)) {
                shares.admit(shares.of(endpoint.info), true);
            }
            endpoints.add(endpoint);
        }
        Payload payload = store(request, request.type(), call);
        for (Endpoint endpoint : endpoints) {
            staging.stage(
                    call.transaction(),
                    new Operation.Send(endpoint.info.sendOrder(), call.database(), endpoint.handle(), payload));
        }
        return handles;
    }

    private static void checkKey(@Nullable String key) {
        Limits.check(
                "The key (JMSXGroupID)", key == null ? 0 : key.length(), Limits.KEY_CHARS, "characters", Errors.LIMIT);
    }

    public static void checkType(String contractName, String type, boolean initiator, Call call) {
        if (BuiltIns.isSystemType(type)) {
            throw new BrokerException(
                    Errors.TYPE_NOT_IN_CONTRACT,
                    "Only the broker sends messages of type '" + type + "'. End the dialog or start a timer instead.");
        }
        call.catalog().require(call.database(), Kind.MESSAGE_TYPE, type, Errors.TYPE_NOT_FOUND);
        Definition.Contract contract = (Definition.Contract) call.catalog()
                .require(call.database(), Kind.CONTRACT, contractName, Errors.CONTRACT_NOT_FOUND)
                .definition();
        Definition.SentBy sentBy = contract.senderOf(type);
        if (sentBy != null && sentBy.allows(initiator)) {
            return;
        }
        String allowed = contract.usages().stream()
                .filter(usage -> usage.sentBy().allows(initiator))
                .map(usage -> "'" + usage.type() + "'")
                .collect(Collectors.joining(", "));
        String advice = " The " + (initiator ? "initiator" : "target") + " may send "
                + (allowed.isEmpty() ? "nothing" : allowed) + ".";
        if (sentBy == null) {
            throw new BrokerException(
                    Errors.TYPE_NOT_IN_CONTRACT,
                    "Message type '" + type + "' is not in contract '" + contractName + "'." + advice);
        }
        throw new BrokerException(
                initiator ? Errors.TARGET_ONLY_TYPE : Errors.INITIATOR_ONLY_TYPE,
                "Under contract '" + contractName + "', message type '" + type + "' is SENT BY " + sentBy + "."
                        + advice);
    }

    private static void checkRetention(String queueName, Call call) {
        Definition.Queue queue = call.catalog().queue(call.database(), queueName);
        if (queue != null && queue.retention() && !queue.enabled()) {
            throw new BrokerException(
                    Errors.RETAINING_QUEUE_DISABLED,
                    "Queue '" + queue.name()
                            + "' retains what its service sends, and is disabled. Enable it with ALTER QUEUE ["
                            + queue.name() + "] WITH STATUS = ON.");
        }
    }

    public @Nullable String serviceOn(String queueKey, Call call) {
        QueueState queue = state.queue(call.database(), queueKey);
        boolean committed = call.transaction().layer == null;
        if (!committed || queue.servedVersion != state.catalogVersion) {
            queue.served = DefinitionRules.serviceOn(call.catalog(), call.database(), queueKey);
            queue.servedVersion = committed ? state.catalogVersion : -1;
        }
        return queue.served;
    }

    public long upload(Request.Upload request, Call call) {
        try {
            access.send(call.database(), request.target());
        } catch (BrokerException refusal) {
            replies.requireLate(request.reply(), request.target(), refusal, call);
        }
        bodyWriter.requireRoom();
        if (request.piece().length == 0 || request.piece().length > Limits.PIECE_BYTES) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A piece must have 1 to " + Limits.PIECE_BYTES + " bytes.");
        }
        long body = bodyWriter.storePiece(request.piece());
        staging.stage(call.transaction(), new Operation.Piece(body, request.piece().length));
        return body;
    }

    /** The length of a send's whole content, whose other pieces must be the transaction's own. */
    static long lengthOf(Request.Send send, Transaction transaction) {
        long length = send.content().length;
        Set<Long> named = new HashSet<>();
        for (long piece : send.rest()) {
            Integer uploaded = transaction.uploads.get(piece);
            if (uploaded == null || !named.add(piece) || send.content().length == 0) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "The message names a piece twice, or one that its transaction did not upload.");
            }
            length += uploaded;
        }
        return length;
    }
}
