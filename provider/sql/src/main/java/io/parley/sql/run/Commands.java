package io.parley.sql.run;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Output;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.BrokerSqlBaseVisitor;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.definition.Step;
import io.parley.sql.value.Casts;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** The statements that hold no others. Each gives its {@code @@ROWCOUNT}. */
final class Commands extends BrokerSqlBaseVisitor<Long> {
    private static final int MAX_NOTICE_SEVERITY = 10;
    private static final int FATAL_SEVERITY = 20;

    private final Variables frame;
    private final Session session;

    Commands(Variables frame) {
        this.frame = frame;
        this.session = frame.session;
    }

    static void define(Statement statement, String database, Session session) {
        Work work = session.work;
        boolean alone = work.count() == 0;
        work.run(transaction -> new Request.Define(
                transaction, database, session.backend.prepare(statement, database, transaction), alone));
        if (alone) {
            session.backend
                    .confirm(statement, database)
                    .forEach(text -> session.listener.accept(new Output.Notice(text, false)));
        }
    }

    @Override
    public Long visitDefinition(BrokerSqlParser.DefinitionContext context) {
        if (context.statement() instanceof BrokerSqlParser.UseContext use) {
            session.use(Identifiers.of(use.name()));
        } else {
            Step step = DefinitionScript.read(context.statement(), session.database, session.backend, name -> {
                Variables.Variable variable = frame.variable(name.getText());
                return Objects.toString(Casts.cast(variable.value, variable.type, Type.NVARCHAR), "");
            });
            define(step.statement(), step.database(), session);
        }
        return 0L;
    }

    @Override
    public Long visitConversing(BrokerSqlParser.ConversingContext context) {
        return new ConversationCommands(frame).visit(context.conversation());
    }

    @Override
    public Long visitOperating(BrokerSqlParser.OperatingContext context) {
        return new OperatorCommands(frame).visit(context.operation());
    }

    @Override
    public Long visitQuery(BrokerSqlParser.QueryContext context) {
        Select select = Selects.read(context.select(), frame, new Scope(null));
        List<BrokerSqlParser.SelectItemContext> items =
                context.select().selectCore(0).selectItem();
        return items.get(0).assign() == null
                ? ResultRows.send(select.columns(), select::stream, session)
                : ResultRows.assign(
                        select,
                        items.stream()
                                .map(item -> frame.variable(item.VARIABLE().getText()))
                                .toList());
    }

    @Override
    public Long visitDeclare(BrokerSqlParser.DeclareContext context) {
        long rows = session.rowCount;
        for (BrokerSqlParser.DeclarationContext declaration : context.declaration()) {
            if (declaration.expression() != null) {
                rows = set(declaration.VARIABLE(), frame.term(declaration.expression()));
            }
        }
        return rows;
    }

    @Override
    public Long visitDeclareTable(BrokerSqlParser.DeclareTableContext context) {
        return session.rowCount;
    }

    @Override
    public Long visitSetVariable(BrokerSqlParser.SetVariableContext context) {
        Expressions terms = new Expressions(frame, new Scope(null));
        return set(
                context.VARIABLE(),
                Selects.assigned(
                        context.VARIABLE().getText(), context.assign(), terms.value(context.expression()), terms));
    }

    private long set(TerminalNode variable, Expression term) {
        frame.variable(variable.getText()).set(frame.evaluate(term), term.type);
        return 1;
    }

    @Override
    public Long visitSetOption(BrokerSqlParser.SetOptionContext context) {
        return done(() -> SetOptions.apply(context, frame));
    }

    @Override
    public Long visitDeclareCursor(BrokerSqlParser.DeclareCursorContext context) {
        return done(() -> Cursor.declare(context, frame));
    }

    @Override
    public Long visitUseCursor(BrokerSqlParser.UseCursorContext context) {
        return done(() -> Cursor.use(context, frame));
    }

    @Override
    public Long visitFetch(BrokerSqlParser.FetchContext context) {
        return (long) Cursor.fetch(context, frame);
    }

    @Override
    public Long visitInsert(BrokerSqlParser.InsertContext context) {
        return (long) frame.table(context.VARIABLE().getText()).insert(context);
    }

    @Override
    public Long visitUpdate(BrokerSqlParser.UpdateContext context) {
        return (long) frame.table(context.VARIABLE().getText()).update(context);
    }

    @Override
    public Long visitDelete(BrokerSqlParser.DeleteContext context) {
        return (long) frame.table(context.VARIABLE().getText()).delete(context);
    }

    @Override
    public Long visitBegin(BrokerSqlParser.BeginContext context) {
        return done(() -> session.work.begin(labelOf(context.label())));
    }

    @Override
    public Long visitCommit(BrokerSqlParser.CommitContext context) {
        return done(session.work::commit);
    }

    @Override
    public Long visitRollback(BrokerSqlParser.RollbackContext context) {
        return done(() -> session.work.rollback(labelOf(context.label())));
    }

    @Override
    public Long visitSave(BrokerSqlParser.SaveContext context) {
        return done(() -> session.work.save(labelOf(context.label())));
    }

    private String labelOf(BrokerSqlParser.@Nullable LabelContext label) {
        return label == null
                ? ""
                : label.VARIABLE() == null
                        ? Identifiers.of(label)
                        : String.valueOf(frame.variable(label.getText()).value);
    }

    @Override
    public Long visitPrint(BrokerSqlParser.PrintContext context) {
        Expression term = frame.term(context.expression());
        Object value = frame.evaluate(term.type.isBinary() ? term : term.as(Type.NVARCHAR));
        return done(() -> session.listener.accept(
                new Output.Notice(value == null ? "" : Casts.show(value, Type.NVARCHAR), true)));
    }

    @Override
    public Long visitRaiserror(BrokerSqlParser.RaiserrorContext context) {
        List<Expression> terms =
                new ArrayList<>(context.expression().stream().map(frame::term).toList());
        int severity = Math.min(25, number(terms.remove(1)));
        int state = number(terms.remove(1));
        boolean numbered = terms.get(0).type.isInteger();
        int number = numbered ? number(terms.get(0)) : SqlErrors.RAISED;
        String text = numbered
                ? "Error " + number + " was raised, and Parley has no text for it."
                : String.valueOf(frame.evaluate(TextFunctions.formatted(terms)));
        if (severity >= FATAL_SEVERITY) {
            session.work.abort(Request.Blame.FAILED);
            throw new Work.Ended(number, Position.of(context.start) + ": " + text);
        } else if (severity > MAX_NOTICE_SEVERITY) {
            throw new RaisedError(
                    number, severity, state, text, RaisedError.Reach.STATEMENT, Position.of(context.start));
        }
        return done(() -> session.listener.accept(new Output.Notice(text, true)));
    }

    @Override
    public Long visitThrow(BrokerSqlParser.ThrowContext context) {
        RaisedError.Reach reach = session.abortsOnError ? RaisedError.Reach.TRANSACTION : RaisedError.Reach.BATCH;
        if (context.operand().isEmpty()) {
            throw requireNonNull(session.caught).reaching(reach);
        }
        int number = number(frame.term(context.operand(0)));
        if (number < SqlErrors.RAISED) {
            throw new BrokerException(SqlErrors.BAD_THROW, "THROW needs a number from 50000, not " + number + ".");
        }
        throw new RaisedError(
                number,
                RaisedError.SEVERITY,
                number(frame.term(context.operand(2))),
                Objects.toString(frame.value(context.operand(1), Type.NVARCHAR), ""),
                reach,
                Position.of(context.start));
    }

    private int number(Expression term) {
        return frame.evaluate(term.as(Type.INT)) instanceof Long number ? number.intValue() : 0;
    }

    @Override
    public Long visitWaitFor(BrokerSqlParser.WaitForContext context) {
        if (!(frame.value(context.operand(), Type.DATETIME) instanceof LocalDateTime given)) {
            throw new BrokerException(SqlErrors.BAD_WAIT, "WAITFOR needs a time, such as '00:00:05'.");
        }
        LocalTime from = context.DELAY() == null ? LocalTime.now(ZoneId.systemDefault()) : LocalTime.MIDNIGHT;
        return done(() -> session.work.sleep(Math.floorMod(
                ChronoUnit.MILLIS.between(from, given.toLocalTime()),
                Duration.ofDays(1).toMillis())));
    }

    @Override
    public Long visitExecuteText(BrokerSqlParser.ExecuteTextContext context) {
        new Procedures(frame).execute(context);
        return session.rowCount;
    }

    @Override
    public Long visitExecuteProcedure(BrokerSqlParser.ExecuteProcedureContext context) {
        new Procedures(frame).execute(context);
        return session.rowCount;
    }

    private static long done(Runnable statement) {
        statement.run();
        return 0;
    }
}
