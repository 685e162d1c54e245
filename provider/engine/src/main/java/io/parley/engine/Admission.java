package io.parley.engine;

import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Validation;
import io.parley.engine.catalog.Kind;
import io.parley.engine.link.Frame;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a receiving database demands of a message, by its own definitions (CON-3, MSG-4, XMT-11). */
final class Admission {
    private final Core core;

    Admission(Core core) {
        this.core = core;
    }

    /** Why a database rejects a new dialog, or null. */
    @Nullable
    ErrorBody checkDialog(String database, Frame.Terms terms) {
        Catalog catalog = core.state.catalog;
        Definition.Service service = catalog.service(database, terms.toService());
        if (service == null) {
            return error(Errors.FAR_SERVICE_NOT_FOUND, catalog.missing(database, Kind.SERVICE, terms.toService()));
        } else if (catalog.contract(database, terms.contract()) == null) {
            return error(Errors.CONTRACT_NOT_FOUND, catalog.missing(database, Kind.CONTRACT, terms.contract()));
        } else if (!service.contracts().contains(terms.contract())) {
            return error(
                    Errors.CONTRACT_NOT_ACCEPTED,
                    "Service '" + service.name() + "' does not accept contract '" + terms.contract() + "'; it accepts "
                            + service.contracts() + ". Use one of those, or ALTER SERVICE ... (ADD CONTRACT ...).");
        } else if (terms.lifetimeLeftMillis() <= 0) {
            return error(Errors.LIFETIME_OVER, "The dialog has exceeded its LIFETIME.");
        } else if (terms.fromService().length() > Limits.REMOTE_NAME_CHARS
                || (terms.key() != null && terms.key().length() > Limits.KEY_CHARS)) {
            return error(Errors.LIMIT, "The dialog's initiating service or key has too long a name.");
        }
        return null;
    }

    /** Why a database rejects a message's type or direction, or null. */
    @Nullable
    ErrorBody checkType(String database, String contractName, String type, boolean fromInitiator) {
        Catalog catalog = core.state.catalog;
        Definition.Contract contract = catalog.contract(database, contractName);
        Definition.SentBy sentBy = contract == null || BuiltIns.isSystemType(type) ? null : contract.senderOf(type);
        if (catalog.messageType(database, type) == null) {
            return error(Errors.TYPE_NOT_FOUND, catalog.missing(database, Kind.MESSAGE_TYPE, type));
        } else if (sentBy == null) {
            return error(
                    Errors.REJECTED_TYPE_NOT_IN_CONTRACT,
                    "Message type '" + type + "' is not in the receiver's contract '" + contractName
                            + "'. Define the contract alike on both sides.");
        } else if (!sentBy.allows(fromInitiator)) {
            return error(
                    fromInitiator ? Errors.REJECTED_FROM_INITIATOR : Errors.REJECTED_FROM_TARGET,
                    "In the receiver's contract '" + contractName + "', message type '" + type + "' is SENT BY "
                            + sentBy + ". Define the contract alike on both sides.");
        }
        return null;
    }

    static @Nullable ErrorBody checkBody(String type, Verdict verdict) {
        if (verdict.fault() == null) {
            return null;
        }
        boolean empty = verdict.check().validation() == Validation.EMPTY;
        return error(
                empty ? Errors.BODY_NOT_EMPTY : Errors.INVALID_XML,
                "A message of type '" + type + "' failed its " + verdict.check().validation() + " validation: "
                        + verdict.fault());
    }

    /** Null if any body will do. */
    @Nullable
    Check checkOf(String database, String typeName) {
        Definition.MessageType type = core.state.catalog.messageType(database, typeName);
        if (type == null || type.validation() == Validation.NONE || BuiltIns.isSystemType(typeName)) {
            return null;
        }
        Definition collection = type.collection() == null
                ? null
                : core.state.catalog.find(database, Kind.SCHEMA_COLLECTION, type.collection());
        return new Check(
                type.validation(),
                collection instanceof Definition.SchemaCollection schemas ? schemas.texts() : List.of());
    }

    @Nullable
    Check checkFor(Frame.Transfer transfer) {
        Endpoint endpoint = core.state.conversations.get(transfer.to());
        if (endpoint != null) {
            return transfer.sequence() < endpoint.progress.received()
                    ? null
                    : checkOf(endpoint.info.database(), transfer.type());
        }
        return incoming(transfer) instanceof Router.Local local ? checkOf(local.database(), transfer.type()) : null;
    }

    /** A guess, right for all but the rarest sends; a wrong one only costs a later check. */
    @Nullable
    Check checkFor(Request.Send send) {
        String database = Kind.DATABASE.key(send.database());
        Router.Way way = null;
        if (send.target() instanceof Target.ToService target) {
            way = core.router.route(
                    database, target.dialog().to(), target.dialog().toBroker(), true, 0);
        } else if (send.target() instanceof Target.ToDialogs target
                && !target.handles().isEmpty()) {
            Endpoint endpoint = core.state.endpoints.get(target.handles().get(0));
            Endpoint far = endpoint == null
                    ? null
                    : core.state.conversations.get(endpoint.addressee().far());
            if (far != null) {
                way = new Router.Local(far.info.database());
            } else if (endpoint != null && endpoint.info.farInstance() == null) {
                way = core.router.route(database, endpoint.info.farService(), endpoint.info.farBroker(), true, 0);
            }
        }
        return way instanceof Router.Local local ? checkOf(local.database(), send.type()) : null;
    }

    /** Where a new dialog from the network goes, by the routes of msdb (RTE-1). */
    Router.Way incoming(Frame.Transfer transfer) {
        return core.router.route(
                BuiltIns.MSDB,
                transfer.terms().toService(),
                transfer.toBroker(),
                transfer.terms().namesBroker(),
                transfer.terms().key() == null
                        ? transfer.to().conversation().hashCode()
                        : transfer.terms().key().hashCode());
    }

    private static ErrorBody error(int number, String description) {
        return new ErrorBody(-number, description);
    }
}
