package io.parley.broker.instance;

import io.parley.protocol.Delivery;
import io.parley.protocol.Listing;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.OperatorRequest.Found;
import io.parley.protocol.OperatorRequest.Standing;
import io.parley.protocol.Output;
import io.parley.protocol.Request;
import io.parley.protocol.Selector;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.sql.run.MessageStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The messages that an operator's statement chooses, a page at a time, oldest first. */
final class ChosenMessages {
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Instance instance;
    private final ScriptBackend backend;
    private final MessageStatement statement;
    private final MessageStatement.Runner runner;
    private final @Nullable Selector selector;
    private long reportedNanos = System.nanoTime();

    ChosenMessages(
            Instance instance, ScriptBackend backend, MessageStatement statement, MessageStatement.Runner runner) {
        this.instance = instance;
        this.backend = backend;
        this.statement = statement;
        this.runner = runner;
        this.selector = statement.selector() == null ? null : instance.compile(statement.selector());
    }

    /**
     * Hands on the pages of those in a range of numbers, and returns how many they had.
     *
     * @param progress says how far the work has come; null for a statement whose rows show that
     */
    long walk(long after, long through, @Nullable LongFunction<String> progress, Consumer<List<Found>> action) {
        Listing.Page<Found> page = backend.call(new OperatorRequest.Find(
                statement.database(),
                statement.from(),
                statement.key(),
                statement.dialog(),
                statement.verb() == MessageStatement.Verb.REPLAY ? statement.to() : null,
                statement.destination(),
                after,
                through));
        long toPass = after == statement.after() ? statement.offset() : 0;
        long count = 0;
        while (true) {
            runner.pulse();
            List<Found> chosen = new ArrayList<>();
            for (Found found : page.rows()) {
                if (count < statement.limit() && isChosen(found) && toPass-- <= 0) {
                    chosen.add(found);
                    count++;
                }
            }
            if (!chosen.isEmpty()) {
                action.accept(chosen);
            }
            if (page.more() == null || count == statement.limit()) {
                return count;
            }
            if (progress != null && System.nanoTime() - reportedNanos > PROGRESS_NANOS) {
                reportedNanos = System.nanoTime();
                runner.say(new Output.Notice(progress.apply(count), false));
            }
            page = backend.call(new Request.Inspect<>(page.more()));
        }
    }

    /** Only a list shows a dialog's own messages, such as its end, and those that are kept or incomplete.
     * An Error among the dead letters is a report, and is not replayed. */
    private boolean isChosen(Found found) {
        Delivery delivery = found.delivery();
        boolean shownOnly = ((delivery.dialog() != null || statement.verb() == MessageStatement.Verb.REPLAY)
                        && BuiltIns.isSystemType(delivery.type()))
                || found.standing() == Standing.EARLY
                || found.standing() == Standing.RETAINED
                || found.standing() == Standing.SENT;
        boolean looks = statement.verb() == MessageStatement.Verb.LIST
                || (statement.verb() == MessageStatement.Verb.EXPORT && statement.preview());
        return (looks || !shownOnly) && (selector == null || instance.matches(selector, delivery));
    }
}
