package io.parley.engine.operator;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.Quotas;
import io.parley.engine.definition.DefinitionRules;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.link.Admission;
import io.parley.engine.messaging.Sends;
import io.parley.engine.state.Call;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Waiter;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Place;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out how a message gets to the place that an operator names, and checks that it may. */
public final class Destinations {
    private final State state;
    private final Access access;
    private final Quotas quotas;
    private final Transactions transactions;
    private final Sends sends;

    public Destinations(State state, Access access, Quotas quotas, Transactions transactions, Sends sends) {
        this.state = state;
        this.access = access;
        this.quotas = quotas;
        this.transactions = transactions;
        this.sends = sends;
    }

    public Target aim(OperatorRequest.Aim request, Waiter<?> waiter) {
        return within(
                state.catalog.requireDatabase(request.database()),
                waiter,
                call -> aim(
                        request.to(), request.type(), request.terms(), null, DeadLetters.PRIORITY, "operator", call));
    }

    /** Runs work in a transaction that commits in the same turn. */
    <R> R within(String database, Waiter<?> waiter, Function<Call, R> work) {
        Transaction transaction = transactions.beginLocal(Request.NO_TRANSACTION, false, 0);
        try {
            R result = work.apply(new Call(transaction, database, state.catalog, waiter));
            transactions.commit(new Request.Commit(transaction.id));
            return result;
        } catch (BrokerException refusal) {
            transactions.rollback(new Request.Rollback(transaction.id, Request.Blame.UNSEEN));
            throw refusal;
        }
    }

    /**
     * A queue that serves a service stands for that service.
     *
     * @param type null if any will do
     * @param terms to keep as far as they can be kept
     * @param scope tells apart the dialogs of messages without a key
     */
    Target aim(
            Place to,
            @Nullable String type,
            @Nullable DialogSpec terms,
            @Nullable String key,
            int priority,
            String scope,
            Call call) {
        String service = to.sort() == Place.Sort.SERVICE
                ? to.name()
                : to.sort() == Place.Sort.QUEUE ? serviceOn(to, terms, call) : null;
        if (service != null) {
            DialogSpec dialog = dialogTo(service, type, terms, call.database());
            access.begin(call.database(), dialog);
            DefinitionRules.checkDialog(dialog, state.catalog, call.database());
            if (type != null) {
                Sends.checkType(dialog.contract(), type, true, call);
            }
            return new Target.ToService(dialog, key, scope);
        } else if (to.sort() == Place.Sort.TOPIC) {
            Target topic = new Target.ToTopic(to.name(), key, priority, false, "");
            access.send(call.database(), topic);
            state.catalog.require(call.database(), Kind.TOPIC, to.name(), Errors.OBJECT_NOT_FOUND);
            return topic;
        } else if (to.sort() != Place.Sort.QUEUE) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION, "Nothing can be sent to " + to + ". Name a queue, a service or a topic.");
        }
        Target target = new Target.ToQueue(to.name(), key, priority, false);
        if (Names.isHidden(to.name())) {
            access.requireDatabase(call.database());
        }
        access.send(call.database(), target);
        Definition.Queue queue = (Definition.Queue) state.catalog
                .require(call.database(), Kind.QUEUE, to.name(), Errors.OBJECT_NOT_FOUND)
                .definition();
        if (!queue.enabled()) {
            throw Admission.disabled(queue);
        }
        quotas.requireRoom(call.database(), queue);
        return target;
    }

    private @Nullable String serviceOn(Place queue, @Nullable DialogSpec terms, Call call) {
        String key = Kind.QUEUE.key(queue.name());
        if (state.catalog.queue(call.database(), key) == null || sends.serviceOn(key, call) == null) {
            return null;
        }
        List<String> services = state.catalog.all(call.database(), Kind.SERVICE, Definition.Service.class).stream()
                .filter(each -> Kind.QUEUE.key(each.queue()).equals(key)
                        && !each.contracts().isEmpty())
                .map(Definition.Service::name)
                .toList();
        if (terms != null && services.contains(terms.to())) {
            return terms.to();
        } else if (services.size() != 1) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "The " + queue
                            + (services.isEmpty()
                                    ? " serves only services that accept no contract, so it takes only replies. Name another place."
                                    : " serves several services. Name the service instead."));
        }
        return services.get(0);
    }

    /** From the same service if that is here, and on the same contract if the target accepts it. */
    private DialogSpec dialogTo(String service, @Nullable String type, @Nullable DialogSpec terms, String database) {
        boolean same = terms != null && terms.to().equals(service);
        String wanted = terms == null ? BuiltIns.DEFAULT : terms.contract();
        Definition.Service local = state.catalog.service(database, service);
        String contract = local == null
                ? wanted
                : Stream.concat(Stream.of(wanted).filter(local.contracts()::contains), local.contracts().stream())
                        .filter(each -> type == null || carries(state.catalog.contract(database, each), type))
                        .findFirst()
                        .orElseThrow(() -> new BrokerException(
                                Errors.TYPE_NOT_IN_CONTRACT,
                                "Service '" + service + "' accepts no contract"
                                        + (type == null ? "" : " on which an initiator sends type '" + type + "'")
                                        + "."));
        return new DialogSpec(
                terms != null && state.catalog.service(database, terms.from()) != null
                        ? terms.from()
                        : BuiltIns.CLIENT_SERVICE,
                service,
                same ? requireNonNull(terms).toBroker() : null,
                contract,
                DialogSpec.DEFAULT_LIFETIME_SECONDS,
                same && requireNonNull(terms).encrypted());
    }

    private static boolean carries(Definition.@Nullable Contract contract, String type) {
        Definition.SentBy sentBy = contract == null ? null : contract.senderOf(type);
        return sentBy != null && sentBy.allows(true);
    }
}
