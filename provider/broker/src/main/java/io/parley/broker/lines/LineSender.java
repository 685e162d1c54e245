package io.parley.broker.lines;

import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.error.BrokerException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends lines to one place, without waiting for each. */
public final class LineSender {
    private static final int MAX_AIMS = 1000;

    private final Submitter broker;
    private final String database;
    private final Place to;
    private final Map<List<@Nullable Object>, Target> aims = new HashMap<>();
    private final List<CompletableFuture<?>> unanswered = new ArrayList<>();
    private final Target general;

    /** What takes requests. */
    public interface Submitter {
        <R> CompletableFuture<R> submit(Request<R> request);
    }

    /** Fails if there is no such place, or the login may not send there. */
    public LineSender(Submitter broker, String database, Place to) {
        this.broker = broker;
        this.database = database;
        this.to = to;
        this.general = Port.join(broker.submit(new OperatorRequest.Aim(database, to, null, null)));
    }

    /** Reads all, and sends nothing. Returns how many messages there are, or names the first bad line. */
    public long check(LineReader lines, Runnable pulse) throws IOException {
        long count = 0;
        for (Line line = lines.next(); line != null; line = lines.next(), count++) {
            pulse.run();
            try {
                targetOf(line);
            } catch (BrokerException refusal) {
                throw lines.fault(String.valueOf(refusal.getMessage()), refusal);
            }
        }
        return count;
    }

    /** False, with nothing sent, if it has expired. Call {@link #await} before the commit. */
    public boolean send(Line line, long transaction) {
        long nowMillis = System.currentTimeMillis();
        if (line.expiresAtMillis() != 0 && line.expiresAtMillis() <= nowMillis) {
            return false;
        }
        Target target = targetOf(line);
        Iterator<byte[]> pieces = line.content().pieces();
        byte[] first = pieces.next();
        List<Long> rest = new ArrayList<>();
        pieces.forEachRemaining(piece ->
                rest.add(Port.join(broker.submit(new Request.Upload(transaction, database, target, piece, false)))));
        unanswered.add(broker.submit(new Request.Send(
                transaction,
                database,
                target,
                line.type(),
                first,
                rest,
                Math.max(0, line.dueAtMillis() - nowMillis),
                line.expiresAtMillis() == 0 ? 0 : line.expiresAtMillis() - nowMillis)));
        return true;
    }

    /** Throws the first refusal of the sends so far. */
    public void await() {
        try {
            unanswered.forEach(Port::join);
        } finally {
            unanswered.clear();
        }
    }

    private Target targetOf(Line line) {
        if (general instanceof Target.ToQueue queue) {
            return new Target.ToQueue(queue.queue(), line.key(), line.priority(), false);
        } else if (general instanceof Target.ToTopic topic) {
            return new Target.ToTopic(topic.topic(), line.key(), line.priority(), false, "");
        } else if (aims.size() == MAX_AIMS) {
            aims.clear();
        }
        Target.ToService aimed = (Target.ToService) aims.computeIfAbsent(
                Arrays.asList(line.type(), line.terms()),
                any -> Port.join(broker.submit(new OperatorRequest.Aim(database, to, line.type(), line.terms()))));
        return new Target.ToService(aimed.dialog(), line.key(), aimed.scope());
    }
}
