package io.parley.broker;

import io.parley.engine.Selector;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.apache.activemq.artemis.selector.filter.Filterable;
import org.apache.activemq.artemis.selector.impl.SelectorParser;
import org.jspecify.annotations.Nullable;

/** A selector on artemis-selector. Immutable. */
final class JmsSelector implements Selector {
    private final List<SelectorText.Variable> variables;
    private final Set<String> names;
    private final BooleanExpression expression;

    JmsSelector(String selector) {
        SelectorText text = new SelectorText(selector);
        try {
            expression = SelectorParser.parse(text.rewrite());
        } catch (FilterException e) {
            throw text.invalid("it is not a condition, or a part of it is missing or of the wrong type");
        }
        variables = List.copyOf(text.variables);
        names = variables.stream().map(SelectorText.Variable::name).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public Set<String> names() {
        return names;
    }

    @Override
    public boolean matches(Function<String, @Nullable Object> fields) {
        try {
            return expression.matches(new Fields(fields));
        } catch (FilterException | RuntimeException | StackOverflowError e) {
            // Such as arithmetic on a string. JMS calls the outcome unknown, which selects nothing.
            return false;
        }
    }

    private final class Fields implements Filterable {
        private final Function<String, @Nullable Object> fields;

        Fields(Function<String, @Nullable Object> fields) {
            this.fields = fields;
        }

        @Override
        public @Nullable Object getProperty(SimpleString name) {
            SelectorText.Variable variable =
                    variables.get(Integer.parseInt(name.toString().substring(1)));
            Object value = fields.apply(variable.name());
            return variable.like() == null || value == null
                    ? value
                    : (Object) (value instanceof String text && variable.like().matches(text));
        }

        @Override
        public <T> @Nullable T getBodyAs(Class<T> type) {
            return null;
        }

        @Override
        public @Nullable Object getLocalConnectionId() {
            return null;
        }
    }
}
