package io.parley.content.selector;

import io.parley.protocol.Selector;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A message selector, by section 3.8.1 of Jakarta Messaging. Immutable. */
public final class JmsSelector implements Selector {
    private final Set<String> names;
    private final SelectorParser.Value condition;

    public JmsSelector(String selector) {
        SelectorParser parser = new SelectorParser(selector);
        condition = parser.parse();
        names = Set.copyOf(parser.names);
    }

    @Override
    public Set<String> names() {
        return names;
    }

    @Override
    public boolean matches(Function<String, @Nullable Object> fields) {
        return Boolean.TRUE.equals(condition.in(fields));
    }
}
