package io.parley.engine.transaction;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.commit.Formats;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Epochs;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.protocol.link.Frame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the branches that wait for a database. A joined commit is decided by its <i>marker</i>, a row that commits
 * with the application's own. An XA branch takes effect only once its data sources have the outcome too. The engine
 * never looks in a database: whoever can reach it does, and reports back.
 */
public final class JoinedCommits {
    private static final int MAX_VERDICTS = 10_000;
    private static final int MAX_LISTED = 1000;

    /**
     * How long a <i>halt</i> lasts: a report that a database has lost history, which stops its joined commits. The
     * report is repeated every second for as long as its cause lasts.
     */
    private static final long HALT_MILLIS = 5000;

    private static final long STALE_MILLIS = 30_000;

    private static final String RESTORED =
            "This broker was restored from an older copy, and the branch's marker may have been deleted since. Look for its rows, and decide with parley in-doubt.";

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Access access;
    private final Epochs epochs;
    private final Transactions transactions;
    private final Branches branches;
    private final Formats formats;
    private final Map<Branch, Halt> stalls = new HashMap<>();
    private final Map<UUID, Halt> halts = new LinkedHashMap<>();
    private final Map<Branch, Boolean> verdicts = new LinkedHashMap<>();

    /** The branches that an earlier run prepared. If a backup was restored, only these can have been settled since. */
    private final Set<Branch> inherited = new HashSet<>();

    private record Halt(String reason, long atMillis) {}

    public JoinedCommits(
            Host host,
            State state,
            Turn turn,
            Recorder recorder,
            Access access,
            Epochs epochs,
            Transactions transactions,
            Branches branches,
            Formats formats) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.access = access;
        this.epochs = epochs;
        this.transactions = transactions;
        this.branches = branches;
        this.formats = formats;
    }

    public void start() {
        inherited.addAll(state.joined.keySet());
    }

    public boolean prepare(JoinRequest.Prepare request) {
        check(request.join());
        Branch branch = request.branch();
        if (branch == null) {
            if (!(request.join() instanceof Join.Marker marker)) {
                throw new BrokerException(Errors.XA_PROTOCOL, "A local transaction cannot wait for XA data sources.");
            }
            branch = marker.localBranch();
            branches.promote(transactions.open(request.transaction()), branch);
        }
        boolean prepared = branches.prepare(branch);
        if (prepared && formats.raise()) {
            recorder.emit(new Change.Joined(branch, request.join(), null, false));
        }
        return prepared;
    }

    /** Notes the outcome that the branch's owner gives. Returns true if the branch must still wait for a database. */
    boolean defers(Branch branch, boolean commit) {
        Change.Joined joined = state.joined.get(branch);
        if (joined == null) {
            return false;
        }
        if (joined.join() instanceof Join.Marker marker) {
            // Only the marker decides, so the owner's word is taken only for a commit that it has seen succeed.
            if (commit) {
                noteCommit(branch, marker);
            }
            return !commit;
        }
        if (((Join.Xa) joined.join()).sources().isEmpty()) {
            return false;
        }
        if (joined.committed() == null) {
            recorder.emit(new Change.Joined(branch, joined.join(), commit, false));
        } else if (joined.committed() != commit) {
            throw contrary(branch, joined.committed());
        }
        return true;
    }

    /** Whether a transaction manager has nothing more to say about a prepared branch. */
    boolean isBeyondManager(Branch branch) {
        Change.Joined joined = state.joined.get(branch);
        return joined != null && (joined.join() instanceof Join.Marker || joined.committed() != null);
    }

    /** An operator may stop the wait for a data source, but not undo what the transaction manager decided. */
    void checkDecision(Branch branch, boolean commit) {
        Change.Joined joined = state.joined.get(branch);
        if (joined != null && joined.committed() != null && joined.committed() != commit) {
            throw contrary(branch, joined.committed());
        }
    }

    public void probed(JoinRequest.Probed request) {
        Change.Joined joined = state.joined.get(request.branch());
        if (joined == null || !(joined.join() instanceof Join.Marker marker)) {
            return;
        }
        Transaction transaction = branches.find(request.branch());
        if (request.found()) {
            noteCommit(request.branch(), marker);
        } else {
            noteSweep(marker.table().identity(), request.swept());
            if (requireNonNull(state.joined.get(request.branch())).unsure()) {
                return;
            }
        }
        remember(request.branch(), request.found());
        branches.resolve(transaction, request.branch(), request.found(), Request.Blame.FAILED);
    }

    public void finish(Branch branch) {
        Change.Joined joined = state.joined.get(branch);
        if (joined != null && joined.committed() != null) {
            branches.resolve(branches.find(branch), branch, joined.committed(), Request.Blame.FAILED);
        }
    }

    public Join.Clearance sweep(JoinRequest.Sweep request) {
        noteSweep(request.identity(), request.swept());
        List<UUID> inDoubt = state.joined.values().stream()
                .flatMap(each -> Stream.ofNullable(markerIn(each, request.identity())))
                .map(Join.Marker::id)
                .toList();
        return new Join.Clearance(point(), inDoubt);
    }

    public Join.Point point() {
        return new Join.Point(epochs.epoch(), state.stamp, turn.nowMillis);
    }

    public boolean has(Join.Point point) {
        return epochs.has(new Frame.Mark(point.epoch(), point.stamp(), point.atMillis()));
    }

    public Join.Duties duties(boolean external) {
        List<Join.Pending> pending = new ArrayList<>();
        for (Change.Joined joined : state.joined.values()) {
            Change.Prepared prepared = requireNonNull(state.prepared.get(joined.branch()));
            // An adapter may commit a data source's branch because of this list, so it is shown only its own login's.
            boolean wanted = joined.join() instanceof Join.Marker marker
                    ? isDuty(marker.table(), external, prepared.login())
                    : !external && Objects.equals(prepared.login(), turn.caller.login());
            if (wanted && pending.size() < MAX_LISTED) {
                pending.add(new Join.Pending(
                        joined.branch(), joined.join(), joined.committed(), turn.nowMillis - prepared.atMillis()));
            }
        }
        return new Join.Duties(
                pending,
                state.markers.values().stream()
                        .filter(each -> isDuty(each.latest().table(), external, each.login()))
                        .map(Change.MarkerCommitted::latest)
                        .toList());
    }

    public List<Join.Latest> latest(UUID identity) {
        return Stream.ofNullable(state.markers.get(identity))
                .map(Change.MarkerCommitted::latest)
                .toList();
    }

    public Definition.DataSource source(JoinRequest.FindSource request) {
        String database = state.catalog.requireDatabase(request.database());
        access.requireAny(database);
        return (Definition.DataSource) state.catalog
                .require(database, Kind.DATA_SOURCE, request.source(), Errors.OBJECT_NOT_FOUND)
                .definition();
    }

    /** Refuses to drop a data source that branches still wait for, since nothing else could settle them. */
    public void checkUnused(String database, @Nullable String source) {
        for (Change.Joined joined : state.joined.values()) {
            if (joined.join() instanceof Join.Marker marker
                    && Kind.DATABASE.key(database).equals(marker.table().database())
                    && (source == null || source.equalsIgnoreCase(marker.table().source()))) {
                throw new BrokerException(
                        Errors.DATA_SOURCE,
                        "The external data source '" + marker.table().source() + "' has yet to decide branch "
                                + joined.branch() + ". Wait for that, or decide with parley in-doubt.");
            }
        }
    }

    public void stall(JoinRequest.Stall request) {
        if (state.joined.containsKey(request.branch())) {
            branches.find(request.branch());
            stalls.put(request.branch(), new Halt(Transactions.clip(request.reason()), turn.nowMillis));
        }
    }

    public void halt(JoinRequest.Halt request) {
        String reason = Transactions.clip(request.reason());
        if (state.markers.containsKey(request.identity())) {
            if (haltOf(request.identity()) == null) {
                host.warn(reason);
            }
            halts.put(request.identity(), new Halt(reason, turn.nowMillis));
        }
    }

    public List<String> halts() {
        access.requireServer();
        return List.copyOf(halts.keySet()).stream()
                .flatMap(identity -> Stream.ofNullable(haltOf(identity)))
                .toList();
    }

    public Join.Verdict verdict(Branch branch) {
        if (state.joined.containsKey(branch)) {
            return Join.Verdict.IN_DOUBT;
        }
        Boolean committed = verdicts.get(branch);
        return committed == null
                ? Join.Verdict.FORGOTTEN
                : committed ? Join.Verdict.COMMITTED : Join.Verdict.ROLLED_BACK;
    }

    /** What a prepared branch waits for, as sentences; null if that is its transaction manager. */
    @Nullable
    String waitsFor(Branch branch) {
        Change.Joined joined = state.joined.get(branch);
        if (joined != null && joined.join() instanceof Join.Marker marker) {
            String absent = marker.table().database() == null
                    ? "Start an application server or a Spring application that has this data source."
                    : "The broker is about to probe it.";
            return "It waits for marker " + marker.id() + " in data source '"
                    + marker.table().source() + "'. "
                    + (joined.unsure() ? RESTORED : stallOf(branch, absent));
        }
        if (joined == null || joined.committed() == null) {
            return null;
        }
        Join.Xa xa = (Join.Xa) joined.join();
        return "It is to " + (joined.committed() ? "commit" : "roll back") + " once " + xa.sources() + " have. "
                + stallOf(branch, "Start the application server whose id is " + xa.server() + ".");
    }

    public void ended(Branch branch) {
        stalls.remove(branch);
        inherited.remove(branch);
    }

    /** A reason that nobody repeats any more may have gone with the program that gave it. */
    private String stallOf(Branch branch, String absent) {
        Halt stall = stalls.get(branch);
        if (stall == null) {
            return absent;
        }
        return turn.nowMillis - stall.atMillis < STALE_MILLIS
                ? stall.reason
                : absent + " The last to look said: " + stall.reason;
    }

    private void remember(Branch branch, boolean committed) {
        verdicts.put(branch, committed);
        if (verdicts.size() > MAX_VERDICTS) {
            verdicts.remove(verdicts.keySet().iterator().next());
        }
    }

    private void check(Join join) {
        if (!(join instanceof Join.Xa alone && alone.sources().isEmpty())) {
            formats.require("A commit with a database");
        }
        List<String> names;
        if (join instanceof Join.Marker marker) {
            Join.Table table = marker.table();
            names = List.of(table.source(), table.schema(), marker.session());
            String halt = haltOf(table.identity());
            if (halt != null) {
                throw new BrokerException(Errors.HISTORY_LOST, halt);
            }
            if (table.database() != null) {
                source(new JoinRequest.FindSource(table.database(), table.source()));
            }
        } else {
            Join.Xa xa = (Join.Xa) join;
            Limits.check("The transaction", xa.sources().size(), Join.MAX_SOURCES, "data sources", Errors.LIMIT);
            names = Stream.concat(Stream.of(xa.server()), xa.sources().stream()).toList();
        }
        names.forEach(name -> Limits.check(
                "The data source's name", name.length(), Limits.KEY_CHARS, "characters", Errors.NAME_TOO_LONG));
    }

    private boolean isDuty(Join.Table table, boolean external, @Nullable String login) {
        return (table.database() != null) == external && (turn.caller.actsFor(login) || access.controlsServer());
    }

    private void noteCommit(Branch branch, Join.Marker marker) {
        recorder.emit(new Change.MarkerCommitted(
                new Join.Latest(marker.table(), marker.id(), state.stamp + 1),
                requireNonNull(state.prepared.get(branch)).login()));
    }

    /**
     * Marks inherited branches as unsure if the table's last sweep is missing from this history, as after a restore.
     * That sweep may have deleted their markers (JNT-8).
     */
    private void noteSweep(UUID identity, Join.@Nullable Point swept) {
        if (swept == null || has(swept)) {
            return;
        }
        for (Change.Joined joined : List.copyOf(state.joined.values())) {
            if (inherited.contains(joined.branch()) && !joined.unsure() && markerIn(joined, identity) != null) {
                recorder.emit(new Change.Joined(joined.branch(), joined.join(), null, true));
            }
        }
    }

    private @Nullable String haltOf(UUID identity) {
        halts.values().removeIf(halt -> turn.nowMillis - halt.atMillis >= HALT_MILLIS);
        Halt halt = halts.get(identity);
        return halt == null ? null : halt.reason;
    }

    private static Join.@Nullable Marker markerIn(Change.Joined joined, UUID identity) {
        return joined.join() instanceof Join.Marker marker
                        && marker.table().identity().equals(identity)
                ? marker
                : null;
    }

    private static BrokerException contrary(Branch branch, boolean committed) {
        return new BrokerException(
                Errors.XA_PROTOCOL,
                "The transaction manager has " + (committed ? "committed" : "rolled back") + " XA branch " + branch
                        + ", so it can only end that way.");
    }
}
