package io.parley.sql.run;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Output;
import io.parley.protocol.Place;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlBaseVisitor;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Syntax;
import io.parley.sql.run.MessageStatement.Verb;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** The statements by which an operator finds messages and puts them right. Each gives its {@code @@ROWCOUNT}. */
final class OperatorCommands extends BrokerSqlBaseVisitor<Long> implements MessageStatement.Runner {
    private static final List<String> OPTIONS = List.of(
            "KEY",
            "SELECTOR",
            "CONVERSATION",
            "DESTINATION",
            "MESSAGE",
            "AFTER",
            "THROUGH",
            "OFFSET",
            "LIMIT",
            "PREVIEW");
    private static final long LISTED = 100;

    private final Variables frame;
    private final Session session;
    private final Map<String, BrokerSqlParser.ChoiceContext> options = new HashMap<>();

    OperatorCommands(Variables frame) {
        this.frame = frame;
        this.session = frame.session;
    }

    /** A mistyped option must not widen a purge. */
    static void check(BrokerSqlParser.ChoicesContext choices) {
        Set<String> seen = new HashSet<>();
        for (BrokerSqlParser.ChoiceContext choice : choices.choice()) {
            String name = nameOf(choice);
            if (!OPTIONS.contains(name) || !seen.add(name) || name.equals("PREVIEW") != (choice.onOff() != null)) {
                throw Syntax.error(
                        choice.start,
                        Errors.SYNTAX,
                        !OPTIONS.contains(name)
                                ? "There is no option " + name + ". There are " + String.join(", ", OPTIONS) + "."
                                : name
                                        + " is given twice, or with the wrong kind of value. Only PREVIEW is ON or OFF.");
            }
        }
    }

    @Override
    public Long visitChooseMessages(BrokerSqlParser.ChooseMessagesContext context) {
        return run(context.verb, placeOf(context.place()), null, context.choices(), "");
    }

    @Override
    public Long visitMoveMessages(BrokerSqlParser.MoveMessagesContext context) {
        return run(context.start, placeOf(context.place(0)), placeOf(context.place(1)), context.choices(), "");
    }

    @Override
    public Long visitReplayMessages(BrokerSqlParser.ReplayMessagesContext context) {
        Place letters = Place.of(Place.Sort.QUEUE, BuiltIns.DEAD_LETTERS);
        return run(
                context.start,
                letters,
                context.place() == null ? null : placeOf(context.place()),
                context.choices(),
                "");
    }

    @Override
    public Long visitImportMessages(BrokerSqlParser.ImportMessagesContext context) {
        Place to = placeOf(context.place());
        return run(context.start, to, to, null, (String) require(context.expression(), Type.NVARCHAR, "The text"));
    }

    @Override
    public Long visitControlQueue(BrokerSqlParser.ControlQueueContext context) {
        Place place = placeOf(context.place());
        requireNoTransaction("ALTER " + place.sort() + " ... " + context.verb.getText());
        if (context.FAILING_GROUPS() == null) {
            session.work.call(new OperatorRequest.Pause(session.database, place, context.PAUSE() != null));
            return 0L;
        }
        read(context.choices());
        if (!Set.of("LIMIT").containsAll(options.keySet())) {
            throw new BrokerException(Errors.SYNTAX, "FAILING GROUPS takes only the option LIMIT.");
        }
        long count = session.work.call(new OperatorRequest.MendAll(
                session.database,
                place,
                Request.Remedy.valueOf(context.verb.getText().toUpperCase(Locale.ROOT)),
                number("LIMIT", Long.MAX_VALUE)));
        return ResultRows.send(
                        List.of(new RowSource.Column("groups", Type.BIGINT)),
                        row -> row.accept(List.of(count)),
                        session)
                * count;
    }

    @Override
    public void say(Output output) {
        session.listener.accept(output);
    }

    @Override
    public void pulse() {
        session.work.pulse();
    }

    @Override
    public long within(LongFunction<Long> work) {
        return session.work.within(transaction -> {
            try {
                return work.apply(transaction);
            } catch (BrokerException e) {
                // Some of its messages may be sent already.
                session.work.doom();
                throw e;
            }
        });
    }

    private long run(
            Token word,
            Place from,
            @Nullable Place to,
            BrokerSqlParser.@Nullable ChoicesContext choices,
            String lines) {
        Verb verb = Verb.valueOf(word.getText().toUpperCase(Locale.ROOT).split("[^A-Z]", -1)[0]);
        read(choices);
        boolean preview = options.containsKey("PREVIEW")
                && Identifiers.isOn(options.get("PREVIEW").onOff());
        if (!preview && (verb == Verb.PURGE || verb == Verb.MOVE || verb == Verb.REPLAY)) {
            requireNoTransaction(verb + " MESSAGES");
        }
        long message = number("MESSAGE", -1);
        return session.backend.operate(
                new MessageStatement(
                        verb,
                        session.database,
                        from,
                        to,
                        (String) option("KEY", Type.NVARCHAR),
                        (String) option("SELECTOR", Type.NVARCHAR),
                        (UUID) option("CONVERSATION", Type.GUID),
                        (String) option("DESTINATION", Type.NVARCHAR),
                        Math.max(message - 1, number("AFTER", 0)),
                        Math.min(message < 0 ? Long.MAX_VALUE : message, number("THROUGH", Long.MAX_VALUE)),
                        number("OFFSET", 0),
                        number("LIMIT", verb == Verb.LIST && !preview ? LISTED : Long.MAX_VALUE),
                        preview,
                        lines),
                this);
    }

    private void read(BrokerSqlParser.@Nullable ChoicesContext choices) {
        if (choices != null) {
            choices.choice().forEach(choice -> options.put(nameOf(choice), choice));
        }
    }

    private void requireNoTransaction(String what) {
        if (session.work.count() > 0) {
            throw new BrokerException(
                    Errors.NOT_IN_TRANSACTION,
                    what + " commits as it goes, so it cannot run in a transaction. COMMIT first.");
        }
    }

    private Place placeOf(BrokerSqlParser.PlaceContext place) {
        if (place.TRANSMISSION() != null) {
            return Place.TRANSMISSION;
        } else if (place.SUBSCRIPTION() != null) {
            return new Place(Place.Sort.SUBSCRIPTION, Identifiers.of(place.name(0)), Identifiers.of(place.name(1)));
        } else if (place.SERVICE() != null) {
            return Place.of(Place.Sort.SERVICE, Identifiers.string(place.STRING()));
        }
        return Place.of(
                place.TOPIC() == null ? Place.Sort.QUEUE : Place.Sort.TOPIC,
                Identifiers.inSchema(Identifiers.parts(place.qualified(), 2)));
    }

    private long number(String name, long otherwise) {
        Long given = (Long) option(name, Type.BIGINT);
        if (given != null && given < 0) {
            throw new BrokerException(Errors.OUT_OF_RANGE, name + " cannot be negative.");
        }
        return requireNonNullElse(given, otherwise);
    }

    private @Nullable Object option(String name, Type type) {
        BrokerSqlParser.ChoiceContext choice = options.get(name);
        return choice == null ? null : require(choice.operand(), type, name);
    }

    private Object require(ParserRuleContext given, Type type, String what) {
        Object value = frame.value(given, type);
        if (value == null) {
            throw new BrokerException(Errors.BAD_ARGUMENT, what + " is NULL. Give it a value.");
        }
        return value;
    }

    private static String nameOf(BrokerSqlParser.ChoiceContext choice) {
        return Identifiers.of(choice.identifier()).toUpperCase(Locale.ROOT);
    }
}
