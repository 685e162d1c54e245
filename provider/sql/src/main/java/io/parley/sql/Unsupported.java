package io.parley.sql;

import io.parley.protocol.error.Errors;
import io.parley.sql.value.SqlErrors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/**
 * Finds the statements of a database, which Parley is not, and makes each one token. So they can be refused by name,
 * or skipped, with no grammar for them.
 */
public final class Unsupported {
    public static final String NO_ROLES =
            "Of the roles, Parley has only db_owner and sysadmin. GRANT the permissions themselves.";
    public static final String NO_TABLES =
            "Parley has no durable tables. Keep data in your database: send from there with parley.send, and receive in a routine, or use JDBC or JPA in the message's transaction. A script may have temporary tables.";

    private static final Set<String> CODE = words("PROC PROCEDURE FUNCTION TRIGGER VIEW");
    private static final Set<String> OBJECTS = words(
            "PROC PROCEDURE FUNCTION TRIGGER VIEW TABLE INDEX UNIQUE CLUSTERED NONCLUSTERED "
                    + "TYPE SEQUENCE SYNONYM ASSEMBLY STATISTICS SYMMETRIC ASYMMETRIC CREDENTIAL PARTITION FULLTEXT AVAILABILITY");
    private static final Set<String> ALWAYS = words("MERGE DBCC CHECKPOINT RECONFIGURE BULK SHUTDOWN");
    private static final Set<String> STARTS = words(
            "CREATE ALTER DROP GRANT DENY REVOKE USE SELECT INSERT UPDATE DELETE SET DECLARE "
                    + "IF ELSE WHILE BEGIN END BREAK CONTINUE RETURN COMMIT ROLLBACK SAVE PRINT RAISERROR THROW WAITFOR EXEC EXECUTE OPEN "
                    + "CLOSE DEALLOCATE FETCH BACKUP RESTORE SEND RECEIVE MOVE GET TRUNCATE MERGE DBCC KILL GOTO REVERT RECONFIGURE ;");
    /** After these, a word that could begin a statement is part of the present one. */
    private static final Set<String> CONTINUING =
            words("GRANT DENY REVOKE , ( ON FOR UNION ALL EXCEPT INTERSECT THEN BULK WITH");
    /** Clauses, by two words in a row. The statement around one cannot be skipped. */
    private static final Set<String> CLAUSES = Set.of(
            "WITH ROLLUP",
            "WITH CUBE",
            "ROLLUP (",
            "CUBE (",
            "GROUPING SETS",
            "MODIFY (",
            "PIVOT (",
            "UNPIVOT (",
            "CURRENT OF",
            "FOR UPDATE",
            "TIME ZONE",
            "BEGIN DISTRIBUTED",
            "RESULT SETS",
            "FOREIGN KEY",
            "NO REVERT",
            "WITH COOKIE");

    private final List<Token> tokens;

    private Unsupported(List<Token> tokens) {
        this.tokens = tokens;
    }

    private static Set<String> words(String list) {
        return Set.of(list.split(" ", -1));
    }

    /** Names the statement, and says what to do in its place. */
    public static String explain(Token token) {
        String name = token.getText();
        String upper = name.toUpperCase(Locale.ROOT);
        String advice;
        if (upper.matches("(?s)(CREATE|ALTER) (OR ALTER )?(PROC|FUNCTION).*")) {
            advice =
                    "Parley has procedures and scalar functions in T-SQL, but none that takes or returns a table or a cursor, and no CLR. Fill a temporary table in a procedure.";
        } else if (upper.matches("(?s)\\w+ (OR ALTER )?TRIGGER.*")) {
            advice =
                    "Parley has no triggers. Call parley.send from a trigger in PostgreSQL and receive in a routine, or send from the Java code that changes the row.";
        } else if (upper.matches("(?s)(BACKUP|RESTORE) .*")) {
            advice = "Use parley backup and parley restore, which work on a whole instance.";
        } else if (upper.matches("(?s)\\w+ (SERVER )?ROLE.*")) {
            advice = NO_ROLES;
        } else if (upper.matches("(?s)(GRANT|DENY|REVOKE) .*")) {
            advice = "Grant permissions on the broker's own objects, on a schema, or on the whole database.";
        } else if (upper.matches("(?s).* [#@].*")) {
            advice =
                    "A script's own tables take INSERT, UPDATE and DELETE, and keep the columns that they were made with. A temporary one has a single #.";
        } else if (upper.matches(
                "(?s)(INSERT|UPDATE|DELETE|MERGE|TRUNCATE|BULK|\\w+ (OR ALTER )?(TABLE|VIEW|(UNIQUE |\\w*CLUSTERED )*INDEX|TYPE)) .*")) {
            advice = NO_TABLES;
        } else {
            advice = "It belongs to a database, which Parley is not. Leave it out.";
        }
        return name + " is not supported. " + advice;
    }

    static List<Token> collapse(List<Token> tokens) {
        Unsupported finder = new Unsupported(tokens);
        List<Token> kept = new ArrayList<>(tokens.size());
        int at = 0;
        while (at < tokens.size()) {
            if (finder.word(at + 1).equals(":")) {
                kept.add(Tokens.retyped(
                        tokens.get(at), BrokerSqlParser.LABEL, tokens.get(at).getText()));
                at += 2;
            } else if (finder.begins(at)) {
                int end = finder.endOf(at);
                kept.add(Tokens.retyped(tokens.get(at), BrokerSqlParser.UNSUPPORTED, finder.nameOf(at, end)));
                at = end;
            } else if (finder.isNoise(at)) {
                at++;
            } else {
                finder.refuseClause(at);
                // None of these exists, so one DROP serves for all.
                boolean absent =
                        finder.word(at - 1).equals("DROP") && finder.word(at).matches("TRIGGER|TYPE|SYNONYM|SEQUENCE");
                kept.add(
                        absent
                                ? Tokens.retyped(
                                        tokens.get(at),
                                        BrokerSqlParser.VIEW,
                                        tokens.get(at).getText())
                                : tokens.get(at));
                at++;
            }
        }
        return kept;
    }

    private String word(int at) {
        return at < 0 || at >= tokens.size() - 1 || tokens.get(at).getType() == BrokerSqlLexer.STRING
                ? ""
                : tokens.get(at).getText().toUpperCase(Locale.ROOT);
    }

    /** The GLOBAL of a cursor's name, and how an index is stored. */
    private boolean isNoise(int at) {
        return (word(at).equals("GLOBAL") && word(at - 1).matches("OPEN|CLOSE|DEALLOCATE|FETCH"))
                || (word(at + 1).equals("INDEX") && word(at).endsWith("CLUSTERED"));
    }

    private void refuseClause(int at) {
        String pair = word(at) + " " + word(at + 1);
        if (CLAUSES.contains(pair)
                && (!word(at).equals("MODIFY") || word(at - 1).equals("."))
                && (!word(at).equals("TIME") || word(at - 1).equals("AT"))) {
            throw Syntax.error(
                    tokens.get(at),
                    Errors.UNSUPPORTED,
                    pair.replace("(", "").strip()
                            + " is not supported. Rewrite the statement without it, or do that in Java.");
        }
    }

    private boolean begins(int at) {
        String first = word(at);
        String second = word(at + 1);
        // SET NOCOUNT ON ends a statement, and no other ON comes before these words.
        if ((CONTINUING.contains(word(at - 1)) && !word(at - 1).equals("ON"))
                || word(at - 1).equals("OR")) {
            return false;
        }
        String object = second.equals("OR") ? word(at + 3) : second;
        if ((first.equals("CREATE") || first.equals("ALTER")) && object.matches("PROC|PROCEDURE|FUNCTION")) {
            return isForeignCode(at);
        }
        return switch (first) {
            case "CREATE", "DROP" ->
                (first.equals("DROP")
                                && second.matches("TABLE|VIEW|TRIGGER|TYPE|SYNONYM|SEQUENCE|PROC|PROCEDURE|FUNCTION"))
                        ? IntStream.range(at, endOf(at))
                                .anyMatch(each -> word(each).equals("ON"))
                        : (OBJECTS.contains(second) && !(first.equals("CREATE") && isOnTemporary(at)))
                                || second.matches("OR|ROLE|SERVER")
                                || (second.equals("EVENT")
                                        && (word(at + 2).equals("SESSION")
                                                || (word(at + 4).equals("ON")
                                                        && !word(at + 5).equals("QUEUE"))));
            case "ALTER" ->
                OBJECTS.contains(second)
                        || second.equals("SCHEMA")
                        || (second.equals("DATABASE")
                                && word(at + 3).matches("ADD|MODIFY|REMOVE|COLLATE|CONFIGURATION"));
            case "GRANT", "DENY", "REVOKE" ->
                second.matches("INSERT|UPDATE|DELETE|CREATE|IMPERSONATE|AUTHENTICATE|SUBSCRIBE")
                        || word(at + 2).equals("DATABASE")
                        || (word(at + 2).equals("ON")
                                && word(at + 3).equals("SYS")
                                && word(at + 4).equals("."));
            case "INSERT", "UPDATE", "DELETE" -> !changesOwnTable(at);
            case "TRUNCATE" -> second.equals("TABLE") && !isOwn(word(at + 2));
            case "BACKUP", "RESTORE" -> second.matches("DATABASE|LOG|SERVICE");
            default ->
                ALWAYS.contains(first)
                        && !word(at - 1)
                                .matches("QUEUE|SERVICE|TYPE|CONTRACT|TOPIC|ROUTE|FROM|AS|SELECT|\\.|INNER|OUTER|LEFT");
        };
    }

    /** Whether it is a procedure or function of a sort that Parley lacks. */
    private boolean isForeignCode(int at) {
        if (!IntStream.range(0, at).allMatch(each -> word(each).equals(";"))) {
            throw Syntax.error(
                    tokens.get(at),
                    SqlErrors.NOT_FIRST,
                    "CREATE or ALTER of a procedure or function must be the first statement in its batch. Put GO before it.");
        }
        return IntStream.range(at, tokens.size())
                .anyMatch(each -> (word(each) + " " + word(each + 1))
                        .matches("RETURNS (TABLE|@.*)|EXTERNAL NAME|CURSOR VARYING|READONLY (,|\\)|AS|WITH)"));
    }

    private static boolean isOwn(String name) {
        return name.matches("(?s)@.*|\\[?#[^#].*");
    }

    private boolean isOnTemporary(int at) {
        return word(at + 1).equals("TABLE")
                ? isOwn(word(at + 2))
                : IntStream.range(at, at + 4)
                        .anyMatch(each ->
                                word(each).equals("INDEX") && word(each + 2).equals("ON") && isOwn(word(each + 3)));
    }

    /** Its target is such a table, or the alias of one. */
    private boolean changesOwnTable(int at) {
        int next = at + 1;
        if (word(next).equals("TOP")) {
            while (next < tokens.size() && !word(next).equals(")")) {
                next++;
            }
            next++;
        }
        String target = word(word(next).equals("INTO") || word(next).equals("FROM") ? next + 1 : next);
        if (!word(at).equals("INSERT") && isSubquery(target, at)) {
            throw Syntax.error(
                    tokens.get(at),
                    Errors.UNSUPPORTED,
                    word(at)
                            + " through a CTE or subquery is not supported. Name the table itself, and choose its rows with WHERE id IN (SELECT TOP ...).");
        }
        return isOwn(target)
                || (!word(at).equals("INSERT")
                        && IntStream.range(next + 1, endOf(at))
                                .anyMatch(each -> word(each).equals(target)
                                        && isOwn(word(each - (word(each - 1).equals("AS") ? 2 : 1)))));
    }

    private boolean isSubquery(String name, int at) {
        return (word(at - 1).equals(")")
                        && IntStream.range(Math.max(1, at - 500), at)
                                .anyMatch(each -> word(each).equals(name)
                                        && word(each - 1).matches("WITH|,")
                                        && word(each + 1).equals("AS")
                                        && word(each + 2).equals("(")))
                || IntStream.range(at + 3, endOf(at))
                        .anyMatch(each -> word(each).equals(name)
                                && word(each - (word(each - 1).equals("AS") ? 2 : 1))
                                        .equals(")")
                                && word(at + 2).equals("FROM"));
    }

    /** What to do in place of a system procedure that Parley lacks. */
    public static String insteadOf(String procedure) {
        if (procedure.matches("(?is).*sp_(describe_|procedure_params|tables|columns).*")) {
            return "Drivers call it for their metadata. Query the views in sys, and give parameters and their types yourself.";
        }
        return procedure.matches("(?is).*applock.*")
                ? "In place of a lock, put the work in one conversation group, which one transaction holds at a time."
                : "It belongs to a database, which Parley is not. Leave it out.";
    }

    private int endOf(int start) {
        String first = word(start);
        if (!first.equals("DROP")
                && (CODE.contains(word(start + 1)) || word(start + 1).equals("OR"))) {
            return tokens.size() - 1;
        }
        // The words that begin other statements, and that this one may have once.
        Set<String> own = new HashSet<>(
                switch (first) {
                    case "INSERT" -> words("SELECT EXEC EXECUTE");
                    case "UPDATE" -> words("SET");
                    case "ALTER" -> words("ALTER DROP SET");
                    default -> Set.<String>of();
                });
        int open = 0;
        for (int at = start + 1; at < tokens.size() - 1; at++) {
            String word = word(at);
            if (word.equals("(") || word.equals("CASE")) {
                open++;
            } else if (open > 0) {
                open -= word.equals(")") || word.equals("END") ? 1 : 0;
            } else if (word.equals("VALUES") || word.equals("ADD") || own.contains(word)) {
                own.clear();
            } else if (word.equals(";")
                    || word(at + 1).equals(":")
                    || (STARTS.contains(word) && !first.equals("MERGE") && !isWithin(at))) {
                return at;
            }
        }
        return tokens.size() - 1;
    }

    private boolean isWithin(int at) {
        return CONTINUING.contains(word(at - 1))
                || (word(at).equals("IF")
                        && word(at + 1).equals("EXISTS")
                        && !word(at + 2).equals("("))
                || (word(at).equals("SET")
                        && word(at - 2).equals("ON")
                        && word(at - 1).matches("DELETE|UPDATE"));
    }

    /** Its first words, up to its object's name. */
    private String nameOf(int start, int end) {
        StringBuilder name = new StringBuilder(word(start));
        for (int at = start + 1; at < Math.min(end, start + 9); at++) {
            String word = word(at);
            if (word.isEmpty() || word.equals("(") || word.equals("=")) {
                break;
            }
            boolean keyword = OBJECTS.contains(word)
                    || word.matches("OR|ALTER|INTO|FROM|IF|EXISTS|ROLE|SERVER|EVENT|NOTIFICATION|DATABASE|AS");
            name.append(word.equals(".") || word(at - 1).equals(".") ? "" : " ")
                    .append(keyword ? word : tokens.get(at).getText());
            if (!keyword && !word.equals(".") && !word(at + 1).equals(".")) {
                break;
            }
        }
        return name.toString();
    }
}
