package io.parley.sql.view;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.CodeRequest;
import io.parley.protocol.Execution;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.SchemaObject;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Syntax;
import io.parley.sql.query.Literals;
import io.parley.sql.value.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of a procedure or function.
 *
 * @param number from 1, and 0 for what the code returns
 */
record CodeParameter(
        Entry code, int number, String name, BrokerSqlParser.@Nullable DataTypeContext declared, boolean output) {
    /** With what it returns first. As in SQL Server, a login that may run the code sees them, though not its text. */
    static List<CodeParameter> allOf(Entry entry, Inspector in) {
        SchemaObject.Code code = withText(entry, in);
        if (code == null) {
            return List.of();
        }
        BrokerSqlParser.CodeContext syntax = requireNonNull(
                Syntax.parse(List.of(new Execution.Part(code.name(), 1, code.text())), code.quotedIdentifier())
                        .code());
        List<CodeParameter> all = new ArrayList<>();
        all.add(new CodeParameter(entry, 0, "@RETURN_VALUE", syntax.dataType(), true));
        for (BrokerSqlParser.ParameterContext each : syntax.parameterList().parameter()) {
            all.add(new CodeParameter(
                    entry,
                    all.size(),
                    each.VARIABLE().getText(),
                    each.dataType(),
                    each.OUTPUT() != null || each.OUT() != null));
        }
        return all;
    }

    Type type() {
        return declared == null ? Type.INT : Literals.typeOf(declared, 1);
    }

    private static SchemaObject.@Nullable Code withText(Entry entry, Inspector in) {
        SchemaObject.Code code = (SchemaObject.Code) entry.definition();
        if (!code.text().isEmpty()) {
            return code;
        }
        try {
            return in
                    .sources
                    .call(new CodeRequest.FindCode(in.transaction, in.database, code.kind(), List.of(code.name())))
                    .stream()
                    .map(found -> (SchemaObject.Code) found.entry().definition())
                    .findFirst()
                    .orElse(null);
        } catch (BrokerException e) {
            if (e.number() != Errors.PERMISSION_DENIED) {
                throw e;
            }
            return null;
        }
    }
}
