package io.parley.protocol;

/**
 * The states of an endpoint (DLG-7).
 *
 * <pre>
 * SO -SEND-&gt; CO &lt;-message 0- SI
 * CO, SI -END-&gt; DO -acknowledged-&gt; CD
 * CO -EndDialog arrives-&gt; DI -END-&gt; CD
 * SO, SI, CO, DI -Error or expiry-&gt; ER -END-&gt; CD
 * </pre>
 */
public enum DialogState {
    STARTED_OUTBOUND,
    STARTED_INBOUND,
    CONVERSING,
    DISCONNECTED_INBOUND,
    DISCONNECTED_OUTBOUND,
    ERROR,
    CLOSED;

    public boolean allowsSend() {
        return this == STARTED_OUTBOUND || this == CONVERSING;
    }

    /** Whether this side has ended the dialog. */
    public boolean isEnded() {
        return this == DISCONNECTED_OUTBOUND || this == CLOSED;
    }
}
