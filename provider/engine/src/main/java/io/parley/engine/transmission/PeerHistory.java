package io.parley.engine.transmission;

import static java.util.Objects.requireNonNull;

import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.host.Host;
import io.parley.engine.link.LinkPool;
import io.parley.engine.link.Router;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Greeting;
import io.parley.engine.state.Link;
import io.parley.engine.state.State;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.Epochs;
import io.parley.engine.turn.RecordBuffer;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Frame.Continuity;
import io.parley.protocol.link.Frame.Mark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the greeting on a new link, which detects an instance that was restored or cloned. Such an instance would reuse
 * message numbers, and its new messages would be dropped as duplicates. So each side remembers how far the other's
 * history went, and the other checks that it still has that point.
 */
public final class PeerHistory {

    private static final String CHOICES =
            " On that instance: if it is a copy, stop it or run ALTER DATABASE ... SET NEW_BROKER; if it replaces its original, run ALTER DATABASE ... SET ERROR_BROKER_CONVERSATIONS, which fails the dialogs between the two.";

    private final Host host;
    private final State state;
    private final RecordBuffer records;
    private final Recorder recorder;
    private final Epochs epochs;
    private final Transmissions transmissions;
    private final LinkPool links;
    private final Lifecycle lifecycle;
    private final Router router;

    /** Why the last greeting of a peer failed. */
    private final Map<UUID, String> stopped = new HashMap<>();

    public PeerHistory(
            Host host,
            State state,
            RecordBuffer records,
            Recorder recorder,
            Epochs epochs,
            Transmissions transmissions,
            LinkPool links,
            Lifecycle lifecycle,
            Router router) {
        this.host = host;
        this.state = state;
        this.records = records;
        this.recorder = recorder;
        this.epochs = epochs;
        this.transmissions = transmissions;
        this.links = links;
        this.lifecycle = lifecycle;
        this.router = router;
    }

    @Nullable
    String whyStopped(@Nullable UUID peer) {
        return stopped.get(peer);
    }

    void received(Link link, Frame frame) {
        Greeting greeting = link.greeting;
        if (greeting == null || link.isUp()) {
            return;
        }
        if (frame instanceof Frame.Hello hello && greeting.hello == null) {
            hello(link, greeting, hello);
        } else if (frame instanceof Frame.Recall recall && greeting.hello != null && !greeting.answered) {
            recall(link, greeting, recall.mark());
        } else if (frame instanceof Frame.Welcome welcome && greeting.answered) {
            welcome(link, greeting, welcome);
        }
    }

    /**
     * Closes the link and returns false if another run of its peer has been relied on since the greeting. That happens
     * when two copies of an instance both pass the greeting; the later one must then greet again.
     */
    boolean isCurrent(Link link) {
        Greeting greeting = requireNonNull(link.greeting);
        Mark mark = state.marks.get(greeting.peer);
        if (mark == null
                || mark.epoch().equals(requireNonNull(greeting.hello).epoch())
                || mark.epoch().equals(greeting.recalled)) {
            return true;
        }
        links.close(link, "another run of the same instance has connected since");
        return false;
    }

    void restsOn(Link link, long stamp) {
        Greeting greeting = requireNonNull(link.greeting);
        Frame.Hello hello = requireNonNull(greeting.hello);
        Mark mark = state.marks.get(greeting.peer);
        if (mark == null || !mark.epoch().equals(hello.epoch()) || mark.stamp() < stamp) {
            recorder.emit(new Change.PeerSeen(greeting.peer, new Mark(hello.epoch(), stamp, hello.atMillis())));
        }
    }

    private void hello(Link link, Greeting greeting, Frame.Hello hello) {
        if (hello.instance().equals(state.name) && !hello.epoch().equals(epochs.epoch())) {
            if (!state.loss.fresh() || hasRemoteDialogs()) {
                links.close(
                        link,
                        "One of the two instances is a copy of the other's data directory. On the copy, run ALTER DATABASE ... SET NEW_BROKER for each database with dialogs.");
            } else {
                rename();
            }
            return;
        }
        greeting.hello = hello;
        greeting.peer = Ids.derive("peer", link.login, hello.instance());
        Mark mark = state.marks.get(greeting.peer);
        greeting.recalled = mark == null ? null : mark.epoch();
        links.send(link, new Frame.Recall(mark));
    }

    private void recall(Link link, Greeting greeting, @Nullable Mark mark) {
        Continuity continuity = mark == null || epochs.has(mark)
                ? Continuity.WHOLE
                : mark.atMillis() <= state.loss.atMillis() ? Continuity.RESTORED : Continuity.LOST;
        if (continuity == Continuity.RESTORED && state.loss.fresh()) {
            rename();
            return;
        }
        if (continuity == Continuity.RESTORED) {
            abandon(
                    greeting.peer,
                    Errors.OWN_DIALOGS_ERRORED,
                    "This instance was restored from an older copy, and has lost part of the dialog.");
        }
        if (continuity != Continuity.WHOLE) {
            // A deposed leader also lacks history. It cannot make this record durable, so its answer is never sent.
            recorder.emit(state.loss);
        }
        greeting.answered = true;
        links.send(link, new Frame.Welcome(continuity, router.brokers()));
        if (continuity == Continuity.LOST) {
            stop(link, greeting, "Instance " + state.name + ", this one,");
        }
    }

    private void welcome(Link link, Greeting greeting, Frame.Welcome welcome) {
        Frame.Hello hello = requireNonNull(greeting.hello);
        if (welcome.continuity() == Continuity.LOST) {
            stop(link, greeting, "Instance " + hello.instance() + ", the far one,");
            return;
        }
        if (welcome.continuity() == Continuity.RESTORED && greeting.recalled != null) {
            abandon(
                    greeting.peer,
                    Errors.FAR_DIALOGS_ERRORED,
                    "The far instance was restored from an older copy, and has lost part of the dialog.");
            recorder.emit(new Change.FloorRaised(greeting.peer, 0));
            recorder.emit(new Change.PeerSeen(greeting.peer, new Mark(hello.epoch(), 0, hello.atMillis())));
        }
        stopped.remove(greeting.peer);
        link.claims(welcome.brokers());
        // A route to the instance's own port leads to a far instance like any other.
        links.up(link, hello.instance().equals(state.name) ? Ids.derive("self") : hello.instance(), greeting.peer);
    }

    private void stop(Link link, Greeting greeting, String who) {
        String reason = who + " lacks history that the other has seen, so it was restored or cloned." + CHOICES;
        if (state.marks.containsKey(greeting.peer)) {
            stopped.put(greeting.peer, reason);
        }
        String warning = "The link to " + link.label() + " is stopped. " + reason;
        records.afterEverything(() -> host.warn(warning));
        links.close(link, reason);
        transmissions.retryDelayed();
    }

    /**
     * After NEW_BROKER, takes a new name if no dialog with another instance is left. Otherwise a copy that reached a
     * peer before its original would be taken for it.
     */
    public void renewed() {
        if (!state.marks.isEmpty() && !hasRemoteDialogs()) {
            rename();
        }
    }

    /** Gives this copy a new name, and abandons its dialogs with other instances, which belong to the original. */
    private void rename() {
        recorder.emit(new Change.Renamed(host.newId()));
        recorder.emit(new Change.LossAccepted(0, false));
        ErrorBody error = new ErrorBody(
                -Errors.OWN_DIALOGS_ERRORED, "This instance is a copy, and the dialog stays with its original.");
        remoteDialogs(any -> true).forEach(endpoint -> lifecycle.abandon(endpoint, error));
        host.warn("After NEW_BROKER, this instance is known to its peers as " + state.name + " from now on.");
        links.connections().forEach(link -> links.close(link, "the instance has taken a new name"));
    }

    private void abandon(UUID peer, int number, String description) {
        List<Endpoint> dialogs = remoteDialogs(peer::equals);
        dialogs.forEach(endpoint -> lifecycle.abandon(endpoint, new ErrorBody(-number, description)));
        host.warn(description + " " + dialogs.size() + " dialogs have failed.");
    }

    private List<Endpoint> remoteDialogs(Predicate<UUID> peers) {
        return state.endpointsWhere(info -> info.peer() != null && peers.test(info.peer()));
    }

    private boolean hasRemoteDialogs() {
        return state.hasEndpoint(info -> info.peer() != null);
    }
}
