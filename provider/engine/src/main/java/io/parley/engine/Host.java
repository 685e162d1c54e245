package io.parley.engine;

import io.parley.engine.link.Frame;
import io.parley.engine.log.Row;
import java.util.List;
import java.util.UUID;

/** The world around an engine. It is called by the writer, so nothing here may block or call back in. */
public interface Host {
    /** An id never given before. */
    UUID newId();

    /** Whether new messages must be refused, to keep room for receives and outcomes. */
    boolean lowOnSpace();

    void bodyStored(long body, byte[] content);

    void bodyFreed(long body);

    /** Asks for {@link Engine#checked} on the body with these pieces. */
    void check(List<Long> pieces, Check check);

    /** Throws the broker's own error if the text is no selector. */
    Selector compile(String selector);

    /** Asks for {@link Engine#selected}: which of these rows match. One that has gone does not. */
    void select(long question, Selector selector, List<Row> rows);

    /** Asks for {@link Engine#linkUp} or {@link Engine#dialFailed}. */
    void dial(String address);

    void hangUp(long link);

    /** Sends a frame with the content of these pieces. It is skipped if the link or a piece has gone. */
    void transmit(long link, Frame frame, List<Long> pieces);

    /** Something that an operator should know. */
    void warn(String text);
}
