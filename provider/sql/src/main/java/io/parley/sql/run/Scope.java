package io.parley.sql.run;

import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.SqlErrors;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The names that one SELECT can use. */
final class Scope {
    /** Begins the name of a column that Service Broker lacks, and that {@code *} therefore leaves out. */
    private static final String EXTRA = "$";

    final @Nullable Scope outer;
    final List<Source> sources = new ArrayList<>();
    final Map<String, Supplier<Select>> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    final Map<String, String> namespaces = new LinkedHashMap<>();

    /** The GROUP BY expressions, by their text. */
    final Map<String, Expression> groups = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    boolean allowsAggregates;
    boolean aggregates;

    /** Whether it uses a column of a query around it. */
    boolean correlated;

    /** A table's columns under its alias. */
    record Source(String alias, List<String> names, List<Expression> terms) {}

    Scope(@Nullable Scope outer) {
        this.outer = outer;
        if (outer != null) {
            named.putAll(outer.named);
            namespaces.putAll(outer.namespaces);
        }
    }

    static boolean isExtra(String name) {
        return name.startsWith(EXTRA);
    }

    /** Null if no column has the name. */
    @Nullable
    Expression column(@Nullable String alias, String name) {
        Expression found = null;
        for (Source source : sources) {
            for (int i = 0; i < source.names.size() && (alias == null || alias.equalsIgnoreCase(source.alias)); i++) {
                if (source.names.get(i).equalsIgnoreCase(name)
                        || source.names.get(i).equalsIgnoreCase(EXTRA + name)) {
                    if (found != null) {
                        throw new BrokerException(
                                SqlErrors.AMBIGUOUS_COLUMN,
                                "Several tables have a column " + name + ". Put the table's alias before it.");
                    }
                    found = source.terms.get(i);
                }
            }
        }
        if (found == null && outer != null) {
            found = outer.column(alias, name);
            correlated |= found != null;
        }
        return found;
    }

    BrokerException unknown(String name) {
        return new BrokerException(
                SqlErrors.UNKNOWN_COLUMN,
                "There is no column " + name + " here."
                        + (sources.isEmpty()
                                ? " A string goes in single quotes, and a variable begins with @."
                                : NearMiss.hint(
                                        name.substring(name.lastIndexOf('.') + 1),
                                        sources.stream()
                                                .flatMap(source -> source.names.stream())
                                                .toList())));
    }
}
