package io.parley.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Parses a script of definition statements. Any fault is a {@link BrokerException} that gives file and line. */
public final class Script {
    private Script() {}

    /** Turns a password into what is stored of it, the same each time, so that a redeployment sees no change. */
    public interface Hasher {
        String hash(String login, String password);
    }

    /** The statements as written. */
    public static List<Step> parse(String origin, String text, String database, Hasher hasher) {
        return parsePrepared(origin, Preprocessor.run(origin, text, null), database, hasher);
    }

    /**
     * The statements of a deployed file, in a form that can run again and again. An ALTER of an object that the file
     * creates becomes part of that definition; any other ALTER or DROP runs once; GRANT, REVOKE and the statements on keys run each time.
     */
    public static List<Step> parseDeployed(
            String origin, byte[] file, String database, Function<String, @Nullable String> variables, Hasher hasher) {
        List<Step> steps = new ArrayList<>();
        Map<List<Object>, Integer> created = new HashMap<>();
        for (Step step : parsePrepared(
                origin, Preprocessor.run(origin, ScriptText.decode(origin, file), variables), database, hasher)) {
            Integer earlier = step.statement() instanceof Statement.Alter alter
                    ? created.get(identity(step, alter.kind(), alter.name()))
                    : null;
            if (step.statement() instanceof Statement.Create create) {
                Definition definition = create.definition();
                if (created.put(identity(step, definition.kind(), definition.name()), steps.size()) != null) {
                    throw step.position()
                            .error(
                                    Errors.NAME_TAKEN,
                                    "The file creates the " + definition.kind().label() + " '" + definition.name()
                                            + "' twice. Remove one.");
                }
                steps.add(step.with(new Statement.Deploy(definition)));
            } else if (step.statement() instanceof Statement.Permit || step.statement() instanceof Statement.Keyed) {
                steps.add(step);
            } else if (earlier != null) {
                fold(steps, earlier, step);
            } else {
                steps.add(step.with(new Statement.Once(step.digest(), step.statement())));
            }
        }
        return inDependencyOrder(steps);
    }

    private static void fold(List<Step> steps, int index, Step alter) {
        Definition before = ((Statement.Deploy) steps.get(index).statement()).definition();
        try {
            Definition after = ((Statement.Alter) alter.statement()).change().apply(before);
            steps.set(index, steps.get(index).with(new Statement.Deploy(after)));
        } catch (BrokerException e) {
            throw alter.position().error(e.number(), e.getMessage());
        }
    }

    /** Puts what others refer to first, since a folded ALTER may name an object that is created further down. */
    private static List<Step> inDependencyOrder(List<Step> steps) {
        List<Step> ordered = new ArrayList<>(steps);
        int start = 0;
        for (int end = 0; end <= ordered.size(); end++) {
            if (end == ordered.size() || !(ordered.get(end).statement() instanceof Statement.Deploy)) {
                ordered.subList(start, end).sort(Comparator.comparingInt(Script::depth));
                start = end + 1;
            }
        }
        return ordered;
    }

    private static int depth(Step step) {
        return List.of(
                        Kind.DATABASE,
                        Kind.LOGIN,
                        Kind.USER,
                        Kind.TOPIC,
                        Kind.SCHEMA_COLLECTION,
                        Kind.MESSAGE_TYPE,
                        Kind.CONTRACT,
                        Kind.QUEUE,
                        Kind.SERVICE,
                        Kind.ROUTE,
                        Kind.PRIORITY,
                        Kind.NOTIFICATION,
                        Kind.SUBSCRIPTION,
                        Kind.BINDING,
                        Kind.ENDPOINT)
                .indexOf(((Statement.Deploy) step.statement()).definition().kind());
    }

    private static List<Object> identity(Step step, Kind kind, String name) {
        return List.of(kind.isOfInstance() ? "" : Kind.DATABASE.key(step.database()), kind, kind.key(name));
    }

    private static List<Step> parsePrepared(String origin, String text, String firstDatabase, Hasher hasher) {
        BrokerSqlLexer lexer = new BrokerSqlLexer(CharStreams.fromString(text));
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        BrokerSqlParser parser = new BrokerSqlParser(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new SyntaxErrors(origin, text));
        List<Step> steps = new ArrayList<>();
        String database = firstDatabase;
        for (BrokerSqlParser.StatementContext context : parser.script().statement()) {
            if (context instanceof BrokerSqlParser.UseContext use) {
                database = Names.of(use.name());
                continue;
            }
            Statements statements = new Statements(origin, database, hasher);
            Statement statement = statements.read(context);
            String digest = digest(tokens.getTokens(context.start.getTokenIndex(), context.stop.getTokenIndex()));
            steps.add(new Step(Names.position(origin, context.start), statements.database(), statement, digest));
        }
        return steps;
    }

    private static String digest(List<Token> tokens) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (Token token : tokens) {
                String keyword = BrokerSqlLexer.VOCABULARY.getLiteralName(token.getType());
                digest.update(((keyword == null ? token.getText() : keyword) + '\0').getBytes(UTF_8));
            }
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
