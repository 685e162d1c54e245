package io.parley.sql.run;

import io.parley.sql.value.Casts;
import io.parley.sql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its type. It can be worked out here by its rule, or by H2 in its form, or both ways. H2 calls
 * back for the rule of one that has no form, so every operation has T-SQL's meaning.
 */
final class Expression {
    final Type type;
    final List<Expression> arguments;
    final @Nullable Rule rule;
    final @Nullable Form form;

    /** Whether it can differ from one row of a query to the next. */
    final boolean varies;

    /** The variable that it is, if any. */
    Variables.@Nullable Variable variable;

    /** Whether it is a view's column, whose text has no trailing blanks. */
    boolean isPlainColumn;

    interface Rule {
        @Nullable
        Object apply(IntFunction<@Nullable Object> argument);
    }

    interface Form {
        String write(QueryWriter sql);
    }

    Expression(Type type, List<Expression> arguments, @Nullable Rule rule, @Nullable Form form, boolean varies) {
        this.type = type;
        this.arguments = arguments;
        this.rule = rule;
        this.form = form;
        this.varies = varies || arguments.stream().anyMatch(argument -> argument.varies);
    }

    static Expression constant(@Nullable Object value, Type type) {
        return of(type, List.of(), any -> value);
    }

    static Expression of(Type type, List<Expression> arguments, Rule rule) {
        return new Expression(type, arguments, rule, null, false);
    }

    /** NULL if any argument is. */
    static Expression strict(Type type, List<Expression> arguments, Function<List<Object>, @Nullable Object> body) {
        return of(type, arguments, argument -> {
            List<Object> values = new ArrayList<>(arguments.size());
            for (int i = 0; i < arguments.size(); i++) {
                Object value = argument.apply(i);
                if (value == null) {
                    return null;
                }
                values.add(value);
            }
            return body.apply(values);
        });
    }

    /** One that only H2 can work out. */
    static Expression relational(Type type, boolean varies, Form form) {
        return new Expression(type, List.of(), null, form, varies);
    }

    static Type commonType(List<Expression> terms) {
        return terms.stream().map(term -> term.type).reduce(Type.NULL, Type::common);
    }

    static List<Expression> all(List<Expression> terms, Type type) {
        return terms.stream().map(term -> term.as(type)).toList();
    }

    Expression withForm(Form other) {
        return new Expression(type, arguments, rule, other, varies);
    }

    Expression as(Type other) {
        if (other.equals(type)) {
            return this;
        }
        Expression cast = of(other, List.of(this), argument -> Casts.cast(argument.apply(0), type, other));
        return other.includes(type) ? cast.withForm(sql -> sql.of(this)) : cast;
    }

    boolean reads(Set<Variables.Variable> variables) {
        return (variable != null && variables.contains(variable))
                || arguments.stream().anyMatch(argument -> argument.reads(variables));
    }
}
