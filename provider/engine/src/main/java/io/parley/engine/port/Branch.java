package io.parley.engine.port;

/** An XA branch id as a value. The two ids are in hexadecimal. */
public record Branch(int format, String globalId, String qualifier) {
    /** What all branches of one global transaction share. */
    public String global() {
        return format + ":" + globalId;
    }

    @Override
    public String toString() {
        return global() + ":" + qualifier;
    }
}
