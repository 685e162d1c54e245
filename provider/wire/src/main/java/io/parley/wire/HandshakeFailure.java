package io.parley.wire;

/** Why a connection did not become a link: a cause for code, and a reason with its next step for people. */
public record HandshakeFailure(Cause cause, String reason) {
    /** Why a handshake failed. */
    public enum Cause {
        OTHER_VERSION,
        NOT_PARLEY,
        NO_COMMON_METHOD,
        /** A side has proved who it is, and may not connect. */
        NOT_AUTHORIZED,
        NOT_AUTHENTICATED
    }
}
