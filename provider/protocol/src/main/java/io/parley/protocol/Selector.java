package io.parley.protocol;

import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A compiled message selector. Evaluating one does no I/O and never throws. */
public interface Selector {
    /** The headers and properties that it reads. */
    Set<String> names();

    boolean matches(Function<String, @Nullable Object> fields);
}
