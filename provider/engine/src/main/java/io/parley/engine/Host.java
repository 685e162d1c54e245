package io.parley.engine;

import io.parley.engine.link.Frame;
import java.util.UUID;

/** The world around an engine. It is called by the writer, so nothing here may block or call back in. */
public interface Host {
    /** An id never given before. */
    UUID newId();

    /** Whether new messages must be refused, to keep room for receives and outcomes. */
    boolean lowOnSpace();

    void bodyStored(long body, byte[] content);

    void bodyFreed(long body);

    /** Asks for {@link Engine#checked} on this body. */
    void check(long body, Check check);

    /** Asks for {@link Engine#linkUp} or {@link Engine#dialFailed}. */
    void dial(String address);

    void hangUp(long link);

    /** Sends a frame with the content of a body (0 for none). It is skipped if the link or the body has gone. */
    void transmit(long link, Frame frame, long body);

    /** Something that an operator should know. */
    void warn(String text);
}
