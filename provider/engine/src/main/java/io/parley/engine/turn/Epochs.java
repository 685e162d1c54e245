package io.parley.engine.turn;

import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.protocol.link.Frame.Mark;
import java.util.UUID;

/**
 * The runs of this instance, each called an <i>epoch</i>. By them a peer or a database can tell that history was lost.
 */
public final class Epochs {
    public static final int MAX_EPOCHS = 1000;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;

    public Epochs(Host host, State state, Turn turn, Recorder recorder) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
    }

    public void start() {
        recorder.emit(new Change.Started(host.newId(), state.stamp + 1, turn.nowMillis));
    }

    public boolean has(Mark mark) {
        Change.Started found = null;
        for (Change.Started run : state.epochs) {
            if (found != null) {
                return mark.stamp() < run.stamp();
            }
            found = run.epoch().equals(mark.epoch()) ? run : null;
        }
        return found != null
                ? mark.stamp() <= state.stamp
                : state.epochs.size() == MAX_EPOCHS
                        && mark.atMillis() < state.epochs.element().atMillis();
    }

    public UUID epoch() {
        return state.epochs.getLast().epoch();
    }
}
