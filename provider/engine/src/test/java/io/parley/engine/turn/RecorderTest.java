package io.parley.engine.turn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The two sides of the boundary between deciding and storing, with no other part of the engine. */
class RecorderTest {
    private static final Change CHANGE = new Change.FormatRaised(2);

    private final State state = new State(null);
    private final RecordBuffer records = new RecordBuffer(state);
    private final Recorder recorder = new Recorder(state, new Turn(), records, change -> state.stamp++);

    @Test
    void anOutputWaitsForTheRecordsBeforeItAndNoOthers() {
        List<String> out = new ArrayList<>();
        recorder.emit(CHANGE);
        records.afterEverything(() -> out.add("first"));
        long taken = records.take().stamp();
        recorder.emit(CHANGE);
        records.afterEverything(() -> out.add("second"));
        assertThat(out).isEmpty();
        records.durable(taken);
        assertThat(out).containsExactly("first");
    }

    @Test
    void aRecordThatWasNeverMadeCannotBecomeDurable() {
        recorder.emit(CHANGE);
        assertThatIllegalStateException().isThrownBy(() -> records.durable(2));
    }

    @Test
    void aRecordMustBeAppliedExactlyOnce() {
        Recorder forgetful = new Recorder(state, new Turn(), records, change -> {});
        assertThatIllegalStateException().isThrownBy(() -> forgetful.emit(CHANGE));
    }
}
