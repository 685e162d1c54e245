package io.parley.sql.run;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Position;
import io.parley.sql.Syntax;
import io.parley.sql.value.SqlErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Runs a batch: its blocks, loops and errors. */
final class Interpreter {
    private static final int MAX_FAULTS = 100;

    private final Variables frame;
    private final Session session;
    private final Commands commands;
    private final int triesAround;
    private Set<BrokerSqlParser.CommandContext> skipped = Set.of();

    private enum Flow {
        NEXT,
        BREAK,
        CONTINUE,
        RETURN
    }

    Interpreter(Variables frame) {
        this.frame = frame;
        this.session = frame.session;
        this.commands = new Commands(frame);
        this.triesAround = session.tries;
    }

    /** False if it was refused, and so did not run. An error that ends it is thrown. */
    boolean run(List<Execution.Part> parts) {
        List<BrokerException> faults;
        List<BrokerSqlParser.CommandContext> all = List.of();
        try {
            Syntax syntax = Syntax.parse(parts);
            all = syntax.commands();
            faults = prepare(syntax);
        } catch (BrokerException e) {
            faults = List.of(e);
        }
        if (!faults.isEmpty() && frame.level > 0) {
            throw faults.get(0);
        }
        faults.stream()
                .limit(MAX_FAULTS)
                .forEach(fault ->
                        session.listener.accept(new Output.Failure(fault.number(), 15, 1, fault.getMessage())));
        try {
            if (faults.isEmpty()) {
                all(all);
            }
        } catch (RaisedError raised) {
            throw frame.level > 0 && raised.reach == RaisedError.Reach.SCOPE
                    ? raised.reaching(RaisedError.Reach.STATEMENT)
                    : raised;
        }
        return faults.isEmpty();
    }

    private List<BrokerException> prepare(Syntax syntax) {
        // Each level takes stack, and the engine's turns run on this thread.
        frame.depth += syntax.depth();
        if (frame.depth > 2 * Syntax.MAX_DEPTH) {
            throw new BrokerException(
                    SqlErrors.NESTING,
                    "This text and those that run it are nested more than " + 2 * Syntax.MAX_DEPTH
                            + " levels deep. Flatten them.");
        }
        Checker.Findings findings = new Checker(frame.names()).check(syntax);
        List<BrokerException> faults = new ArrayList<>(findings.faults());
        if (session.execution.skipsUnsupported()
                && faults.size() == findings.unsupported().size()) {
            faults.forEach(fault -> session.listener.accept(new Output.Notice("Skipped " + fault.getMessage(), false)));
            faults.clear();
            skipped = findings.unsupported().keySet();
        }
        for (ParserRuleContext declared : faults.isEmpty() ? findings.declarations() : List.<ParserRuleContext>of()) {
            if (declared instanceof BrokerSqlParser.DeclareTableContext table) {
                frame.tables.put(table.VARIABLE().getText(), new TableVariable(table, frame));
            } else if (declared instanceof BrokerSqlParser.DeclarationContext variable && variable.dataType() != null) {
                frame.declare(variable.VARIABLE().getText(), Expressions.typeOf(variable));
            }
        }
        return faults;
    }

    private Flow all(List<BrokerSqlParser.CommandContext> some) {
        for (BrokerSqlParser.CommandContext command : some) {
            Flow flow = one(command);
            if (flow != Flow.NEXT) {
                return flow;
            }
        }
        return Flow.NEXT;
    }

    private Flow one(BrokerSqlParser.CommandContext command) {
        session.work.pulse();
        if (skipped.contains(command) || !(session.executes || command instanceof BrokerSqlParser.SetOptionContext)) {
            return Flow.NEXT;
        } else if (command instanceof BrokerSqlParser.BlockContext block) {
            return all(block.body().command());
        } else if (command instanceof BrokerSqlParser.IfContext choice) {
            Boolean holds = test(choice.condition(), command);
            return holds == null || (!holds && choice.ELSE() == null) ? Flow.NEXT : one(choice.command(holds ? 0 : 1));
        } else if (command instanceof BrokerSqlParser.WhileContext loop) {
            return loop(loop);
        } else if (command instanceof BrokerSqlParser.TryContext block) {
            return attempt(block);
        } else if (command instanceof BrokerSqlParser.JumpContext) {
            return Flow.valueOf(command.start.getText().toUpperCase(Locale.ROOT));
        }
        guard(command, () -> session.rowCount = commands.visit(command));
        return Flow.NEXT;
    }

    private Flow loop(BrokerSqlParser.WhileContext loop) {
        while (session.executes && Objects.equals(test(loop.condition(), loop), true)) {
            Flow flow = one(loop.command());
            if (flow == Flow.BREAK || flow == Flow.RETURN) {
                return flow == Flow.BREAK ? Flow.NEXT : flow;
            }
        }
        return Flow.NEXT;
    }

    private Flow attempt(BrokerSqlParser.TryContext block) {
        RaisedError before = session.caught;
        session.tries++;
        try {
            return all(block.body(0).command());
        } catch (RaisedError raised) {
            if (raised.reach == RaisedError.Reach.SCOPE) {
                throw raised;
            }
            session.caught = raised;
        } finally {
            session.tries--;
        }
        try {
            return all(block.body(1).command());
        } finally {
            session.caught = before;
        }
    }

    /** Null if it failed. */
    private @Nullable Boolean test(BrokerSqlParser.ConditionContext condition, BrokerSqlParser.CommandContext command) {
        return guard(command, () -> {
            boolean holds =
                    Objects.equals(frame.evaluate(new Expressions(frame, new Scope(null)).condition(condition)), true);
            session.rowCount = 0;
            return holds;
        });
    }

    /** Null if it failed with an error that ends only this statement. */
    private <R> @Nullable R guard(BrokerSqlParser.CommandContext command, Supplier<R> statement) {
        RaisedError raised;
        frame.aliases = 0;
        try {
            R result = statement.get();
            if (!(command instanceof BrokerSqlParser.ExecuteTextContext
                    || command instanceof BrokerSqlParser.ExecuteProcedureContext)) {
                session.error = 0;
            }
            return result;
        } catch (BrokerException e) {
            boolean ofText = command instanceof BrokerSqlParser.ExecuteTextContext
                    || command instanceof BrokerSqlParser.ExecuteProcedureContext;
            raised = RaisedError.of(e, Position.of(command.start), session.abortsOnError);
            raised = ofText && raised.reach != RaisedError.Reach.TRANSACTION
                    ? raised.reaching(RaisedError.Reach.STATEMENT)
                    : raised;
        } catch (RaisedError e) {
            raised = e;
        }
        session.error = raised.number;
        session.rowCount = 0;
        boolean caught = (raised.reach == RaisedError.Reach.SCOPE ? triesAround : session.tries) > 0;
        if (raised.reach == RaisedError.Reach.TRANSACTION && caught) {
            session.work.doom();
        } else if (raised.reach == RaisedError.Reach.TRANSACTION || (!caught && session.work.isDoomed())) {
            session.work.abort(Request.Blame.FAILED);
            throw raised.reaching(RaisedError.Reach.TRANSACTION);
        }
        if (caught || raised.reach != RaisedError.Reach.STATEMENT || session.execution.stopsAtError()) {
            throw raised;
        }
        session.listener.accept(raised.toOutput());
        return null;
    }
}
