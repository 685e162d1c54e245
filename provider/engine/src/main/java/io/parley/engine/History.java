package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.link.Frame;
import io.parley.engine.link.Frame.Continuity;
import io.parley.engine.link.Frame.Mark;
import io.parley.engine.log.Change;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The greeting on a new link, which catches an instance that was restored or cloned. It would reuse message numbers,
 * and its new messages would be dropped as duplicates. So each side remembers how far the other's history went, and
 * the other checks that it still has that point.
 */
final class History {
    static final int MAX_EPOCHS = 1000;

    private static final String CHOICES =
            " On that instance: if it is a copy, stop it or run ALTER DATABASE ... SET NEW_BROKER; if it replaces its original, run ALTER DATABASE ... SET ERROR_BROKER_CONVERSATIONS, which fails the dialogs between the two.";

    private final Core core;

    /** Why the last greeting of a peer failed. */
    private final Map<UUID, String> stopped = new HashMap<>();

    /** How far a link's greeting has come. */
    static final class Greeting {
        Frame.@Nullable Hello hello;
        UUID peer = State.NO_ID;

        /** The epoch that the far side was asked about. */
        @Nullable
        UUID recalled;

        boolean answered;
    }

    History(Core core) {
        this.core = core;
    }

    void start() {
        core.emit(new Change.Started(core.host.newId(), core.state.stamp + 1, core.nowMillis));
    }

    @Nullable
    String whyStopped(@Nullable UUID peer) {
        return stopped.get(peer);
    }

    void greet(Link link) {
        link.greeting = new Greeting();
        core.links.send(link, new Frame.Hello(core.state.name, epoch(), core.nowMillis));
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

    /** Two copies may both have passed the greeting before either was relied on. The later one then greets again. */
    boolean isCurrent(Link link) {
        Greeting greeting = requireNonNull(link.greeting);
        Mark mark = core.state.marks.get(greeting.peer);
        if (mark == null
                || mark.epoch().equals(requireNonNull(greeting.hello).epoch())
                || mark.epoch().equals(greeting.recalled)) {
            return true;
        }
        core.links.close(link, "another run of the same instance has connected since");
        return false;
    }

    void restsOn(Link link, long stamp) {
        Greeting greeting = requireNonNull(link.greeting);
        Frame.Hello hello = requireNonNull(greeting.hello);
        Mark mark = core.state.marks.get(greeting.peer);
        if (mark == null || !mark.epoch().equals(hello.epoch()) || mark.stamp() < stamp) {
            core.emit(new Change.PeerSeen(greeting.peer, new Mark(hello.epoch(), stamp, hello.atMillis())));
        }
    }

    private void hello(Link link, Greeting greeting, Frame.Hello hello) {
        if (hello.instance().equals(core.state.name) && !hello.epoch().equals(epoch())) {
            if (!core.state.loss.fresh() || !remoteDialogs(any -> true).isEmpty()) {
                core.links.close(
                        link,
                        "One of the two instances is a copy of the other's data directory. On the copy, run ALTER DATABASE ... SET NEW_BROKER for each database with dialogs.");
            } else {
                rename();
            }
            return;
        }
        greeting.hello = hello;
        greeting.peer = State.derive("peer", link.login, hello.instance());
        Mark mark = core.state.marks.get(greeting.peer);
        greeting.recalled = mark == null ? null : mark.epoch();
        core.links.send(link, new Frame.Recall(mark));
    }

    private void recall(Link link, Greeting greeting, @Nullable Mark mark) {
        Continuity continuity = mark == null || has(mark)
                ? Continuity.WHOLE
                : mark.atMillis() <= core.state.loss.atMillis() ? Continuity.RESTORED : Continuity.LOST;
        if (continuity == Continuity.RESTORED && core.state.loss.fresh()) {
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
            // A deposed leader lacks history too. It cannot make a record durable, and so never says this.
            core.emit(core.state.loss);
        }
        greeting.answered = true;
        core.links.send(link, new Frame.Welcome(continuity, core.router.brokers()));
        if (continuity == Continuity.LOST) {
            stop(link, greeting, "Instance " + core.state.name + ", this one,");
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
            core.emit(new Change.FloorRaised(greeting.peer, 0));
            core.emit(new Change.PeerSeen(greeting.peer, new Mark(hello.epoch(), 0, hello.atMillis())));
        }
        stopped.remove(greeting.peer);
        link.claims(welcome.brokers());
        // A route to the instance's own port leads to a far instance like any other.
        core.links.up(
                link,
                hello.instance().equals(core.state.name) ? State.derive("self") : hello.instance(),
                greeting.peer);
    }

    private void stop(Link link, Greeting greeting, String who) {
        String reason = who + " lacks history that the other has seen, so it was restored or cloned." + CHOICES;
        if (core.state.marks.containsKey(greeting.peer)) {
            stopped.put(greeting.peer, reason);
        }
        String warning = "The link to " + link.label() + " is stopped. " + reason;
        core.ledger.afterEverything(() -> core.host.warn(warning));
        core.links.close(link, reason);
        core.transmitter.retryDelayed();
    }

    boolean has(Mark mark) {
        Change.Started found = null;
        for (Change.Started run : core.state.epochs) {
            if (found != null) {
                return mark.stamp() < run.stamp();
            }
            found = run.epoch().equals(mark.epoch()) ? run : null;
        }
        return found != null
                ? mark.stamp() <= core.state.stamp
                : core.state.epochs.size() == MAX_EPOCHS
                        && mark.atMillis() < core.state.epochs.element().atMillis();
    }

    /** After NEW_BROKER. A copy that reached a peer before its original would otherwise be taken for it. */
    void renewed() {
        if (!core.state.marks.isEmpty() && remoteDialogs(any -> true).isEmpty()) {
            rename();
        }
    }

    /** Its dialogs with other instances are the original's. */
    private void rename() {
        core.emit(new Change.Renamed(core.host.newId()));
        core.emit(new Change.LossAccepted(0, false));
        ErrorBody error = new ErrorBody(
                -Errors.OWN_DIALOGS_ERRORED, "This instance is a copy, and the dialog stays with its original.");
        remoteDialogs(any -> true).forEach(endpoint -> core.lifecycle.abandon(endpoint, error));
        core.host.warn("After NEW_BROKER, this instance is known to its peers as " + core.state.name + " from now on.");
        core.links.connections().forEach(link -> core.links.close(link, "the instance has taken a new name"));
    }

    private void abandon(UUID peer, int number, String description) {
        List<Endpoint> dialogs = remoteDialogs(peer::equals);
        dialogs.forEach(endpoint -> core.lifecycle.abandon(endpoint, new ErrorBody(-number, description)));
        core.host.warn(description + " " + dialogs.size() + " dialogs have failed.");
    }

    private List<Endpoint> remoteDialogs(Predicate<UUID> peers) {
        return core.state.endpoints.values().stream()
                .filter(each -> each.info.peer() != null && peers.test(each.info.peer()))
                .toList();
    }

    UUID epoch() {
        return core.state.epochs.getLast().epoch();
    }
}
