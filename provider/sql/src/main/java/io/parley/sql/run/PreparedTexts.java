package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.term.Variable;
import io.parley.sql.value.Memory;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The texts that a session has prepared with sp_prepare and its kin, by their handles. */
final class PreparedTexts {
    static final Set<String> PROCEDURES = Set.of("sp_prepare", "sp_prepexec", "sp_execute", "sp_unprepare");

    private static final int MAX_TEXTS = 10_000;

    private final Map<Long, Prepared> byHandle = new HashMap<>();
    private final Memory.Account memory;
    private long lastHandle;

    private record Prepared(String declarations, String text) {
        long weight() {
            return Values.weight(declarations) + Values.weight(text);
        }
    }

    PreparedTexts(Memory memory) {
        this.memory = memory.open();
    }

    void run(String procedure, List<Argument> arguments, CallFrame frame) {
        boolean prepares = procedure.startsWith("sp_prep");
        int own = prepares ? 3 : 1;
        if (arguments.size() < own) {
            throw new BrokerException(
                    SqlErrors.MISSING_PARAMETER,
                    procedure + " expects a handle" + (prepares ? ", the parameters' declarations and a text." : "."));
        }
        Long handle =
                prepares ? prepare(arguments, frame) : (Long) arguments.get(0).as(Type.INT, frame);
        Prepared prepared = byHandle.get(handle);
        if (handle == null || prepared == null) {
            throw new BrokerException(
                    SqlErrors.NOT_PREPARED,
                    "Could not find prepared statement with handle " + handle + ". Prepare it again.");
        }
        boolean kept = !prepares;
        try {
            if (procedure.equals("sp_unprepare")) {
                kept = false;
                return;
            } else if (!procedure.equals("sp_prepare")) {
                new Calls(frame)
                        .text(
                                prepared.text,
                                prepared.declarations,
                                arguments.subList(own, arguments.size()),
                                frame.session.database);
            }
            kept = true;
        } finally {
            // A call that an error ends gives its caller no handle to give back.
            if (!kept && byHandle.remove(handle) != null) {
                memory.force(-prepared.weight());
            }
        }
    }

    void clear() {
        byHandle.clear();
        memory.close();
    }

    private Long prepare(List<Argument> arguments, CallFrame frame) {
        Limits.check("The session", byHandle.size() + 1, MAX_TEXTS, "prepared statements", Errors.LIMIT);
        Prepared prepared = new Prepared(
                Objects.toString(arguments.get(1).as(Type.NVARCHAR, frame), ""),
                Objects.toString(arguments.get(2).as(Type.NVARCHAR, frame), ""));
        do {
            lastHandle = lastHandle % Integer.MAX_VALUE + 1;
        } while (byHandle.containsKey(lastHandle));
        Variable output = arguments.get(0).output();
        if (output != null) {
            output.set(lastHandle, Type.INT, frame.settings());
        }
        memory.charge(prepared.weight());
        byHandle.put(lastHandle, prepared);
        return lastHandle;
    }
}
