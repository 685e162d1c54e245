package io.parley.engine.table;

import io.parley.protocol.codec.ByteWriter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Ids that are derived from names, and so are the same in every run. */
public final class Ids {
    public static final UUID NO_ID = new UUID(0, 0);

    /** Marks derived ids, so that no application can take one for a group of its own. */
    private static final int DERIVED = 0x5052_8C59;

    private Ids() {}

    /** An id that is the same whenever its parts are. */
    public static UUID derive(@Nullable Object... parts) {
        ByteWriter text = new ByteWriter(96);
        for (Object part : parts) {
            text.writeString(part == null ? "" : "=" + part);
        }
        UUID hash = UUID.nameUUIDFromBytes(text.toByteArray());
        return new UUID(hash.getMostSignificantBits() >>> 32 << 32 | DERIVED, hash.getLeastSignificantBits());
    }

    public static boolean isDerived(UUID id) {
        return (int) id.getMostSignificantBits() == DERIVED;
    }
}
