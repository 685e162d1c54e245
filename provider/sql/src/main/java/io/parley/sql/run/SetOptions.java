package io.parley.sql.run;

import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SET of a session's options. */
final class SetOptions {
    private static final List<String> OBEYED = List.of("XACT_ABORT", "NOEXEC", "LOCK_TIMEOUT");
    private static final List<String> IGNORED = List.of("""
            NOCOUNT ANSI_NULLS ANSI_PADDING ANSI_WARNINGS ANSI_NULL_DFLT_ON ANSI_NULL_DFLT_OFF ARITHABORT ARITHIGNORE \
            QUOTED_IDENTIFIER CONCAT_NULL_YIELDS_NULL NUMERIC_ROUNDABORT CURSOR_CLOSE_ON_COMMIT DEADLOCK_PRIORITY STATISTICS \
            TEXTSIZE LANGUAGE""".split(" ", -1));

    /** Options that would change what a script does, with the one value that they can have. */
    private static final Map<String, String> FIXED = Map.of(
            "IMPLICIT_TRANSACTIONS",
            "OFF",
            "ROWCOUNT",
            "0",
            "PARSEONLY",
            "OFF",
            "FMTONLY",
            "OFF",
            "DATEFORMAT",
            "MDY",
            "DATEFIRST",
            "7");

    private SetOptions() {}

    static void check(BrokerSqlParser.SetOptionContext context) {
        for (String name : namesOf(context)) {
            if (!OBEYED.contains(name)
                    && !IGNORED.contains(name)
                    && !context.stop.getText().equalsIgnoreCase(FIXED.get(name))) {
                throw new BrokerException(
                        Errors.UNSUPPORTED,
                        "SET " + name
                                + (FIXED.containsKey(name)
                                        ? " is always " + FIXED.get(name) + ". Leave it out."
                                        : " is not supported."
                                                + NearMiss.hint(
                                                        name,
                                                        Stream.concat(OBEYED.stream(), IGNORED.stream())
                                                                .toList())));
            }
        }
    }

    static void apply(BrokerSqlParser.SetOptionContext context, Variables frame) {
        Session session = frame.session;
        boolean on = context.onOff() != null && Identifiers.isOn(context.onOff());
        for (String name : namesOf(context)) {
            if (name.equals("NOEXEC")) {
                session.executes = !on;
            } else if (name.equals("XACT_ABORT")) {
                session.abortsOnError = on;
            } else if (name.equals("LOCK_TIMEOUT")
                    && context.operand() != null
                    && frame.value(context.operand(), Type.INT) instanceof Long millis) {
                session.work.lockTimeoutMillis = context.getText().contains("-") ? -1 : millis;
            }
        }
    }

    /** The first word, and each after a comma. */
    private static List<String> namesOf(BrokerSqlParser.SetOptionContext context) {
        return context.TRANSACTION() != null
                ? List.of()
                : IntStream.range(1, context.getChildCount())
                        .filter(i -> i == 1 || context.getChild(i - 1).getText().equals(","))
                        .mapToObj(i -> context.getChild(i).getText().toUpperCase(Locale.ROOT))
                        .toList();
    }
}
