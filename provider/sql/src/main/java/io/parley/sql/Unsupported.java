package io.parley.sql;

import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/**
 * Finds the statements of a database, which Parley is not, and makes each one token. So they can be refused by name,
 * or skipped, with no grammar for them.
 */
public final class Unsupported {
    public static final String NO_ROLES =
            "Of the roles, Parley has only db_owner and sysadmin. GRANT the permissions themselves.";

    private static final Set<String> CODE = words("PROC PROCEDURE FUNCTION TRIGGER VIEW");
    private static final Set<String> OBJECTS = words(
            "PROC PROCEDURE FUNCTION TRIGGER VIEW TABLE INDEX UNIQUE CLUSTERED NONCLUSTERED "
                    + "TYPE SEQUENCE SYNONYM ASSEMBLY STATISTICS SYMMETRIC ASYMMETRIC CREDENTIAL PARTITION FULLTEXT AVAILABILITY");
    private static final Set<String> ALWAYS =
            words("TRUNCATE MERGE DBCC GOTO REVERT KILL CHECKPOINT RECONFIGURE BULK SHUTDOWN");
    private static final Set<String> STARTS = words(
            "CREATE ALTER DROP GRANT DENY REVOKE USE SELECT INSERT UPDATE DELETE SET DECLARE "
                    + "IF ELSE WHILE BEGIN END BREAK CONTINUE RETURN COMMIT ROLLBACK SAVE PRINT RAISERROR THROW WAITFOR EXEC EXECUTE OPEN "
                    + "CLOSE DEALLOCATE FETCH BACKUP RESTORE SEND RECEIVE MOVE GET TRUNCATE MERGE DBCC GOTO REVERT RECONFIGURE ;");

    /** After these, a word that could begin a statement is part of the present one. */
    private static final Set<String> CONTINUING =
            words("GRANT DENY REVOKE , ( ON FOR UNION ALL EXCEPT INTERSECT THEN BULK WITH");

    /** Clauses, by two words in a row. The statement around one cannot be skipped. */
    private static final Set<String> CLAUSES = Set.of(
            "WITH TIES",
            "WITH ROLLUP",
            "WITH CUBE",
            "FOR JSON",
            "ELEMENTS XSINIL",
            "( VALUES",
            "OUTPUT DELETED",
            "OUTPUT INSERTED",
            "MODIFY (",
            "PIVOT (",
            "UNPIVOT (");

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
        if (upper.matches("(?s)(CREATE|ALTER|DROP|GRANT|DENY|REVOKE) (OR ALTER )?(PROC|FUNCTION|EXEC).*")) {
            advice =
                    "Parley has no stored code. Write a routine in PostgreSQL, a message-driven bean, or a Procedure for Parley.activate, and name it in PROCEDURE_NAME.";
        } else if (upper.matches("(?s)\\w+ (OR ALTER )?TRIGGER.*")) {
            advice =
                    "Parley has no triggers. Call parley.send from a trigger in PostgreSQL, or send from the Java code that changes the row.";
        } else if (upper.matches("(?s)(BACKUP|RESTORE) .*")) {
            advice = "Use parley backup and parley restore, which work on a whole instance.";
        } else if (upper.matches("(?s)\\w+ (SERVER )?ROLE.*")) {
            advice = NO_ROLES;
        } else if (upper.matches("(?s)(GRANT|DENY|REVOKE) .*")) {
            advice = "Grant permissions on the broker's own objects, or on the whole database.";
        } else if (upper.matches("(?s)GOTO .*|.* :")) {
            advice = "Use IF, WHILE or TRY.";
        } else if (upper.matches("(?s)(EXEC|REVERT).*")) {
            advice = "Connect as that login instead.";
        } else if (upper.matches(
                "(?s)(INSERT|UPDATE|DELETE|MERGE|TRUNCATE|BULK|\\w+ (TABLE|VIEW|(UNIQUE |\\w*CLUSTERED )*INDEX|TYPE)) .*")) {
            advice =
                    "Parley has no user tables, and a queue changes only by SEND and RECEIVE. Keep data in your database, and use JDBC or JPA in the message's JTA transaction. A script can change a table variable, by its @name and without a join.";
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
            if (finder.begins(at)) {
                int end = finder.endOf(at);
                CommonToken whole = new CommonToken(tokens.get(at));
                whole.setType(BrokerSqlParser.UNSUPPORTED);
                whole.setText(finder.nameOf(at, end));
                kept.add(whole);
                at = end;
            } else if (finder.isNoise(at)) {
                at++;
            } else {
                finder.refuseClause(at);
                kept.add(tokens.get(at++));
            }
        }
        return kept;
    }

    private String word(int at) {
        return at < 0 || at >= tokens.size() - 1 || tokens.get(at).getType() == BrokerSqlLexer.STRING
                ? ""
                : tokens.get(at).getText().toUpperCase(Locale.ROOT);
    }

    /** The GLOBAL of a cursor's name. */
    private boolean isNoise(int at) {
        return word(at).equals("GLOBAL") && word(at - 1).matches("OPEN|CLOSE|DEALLOCATE|FETCH");
    }

    private void refuseClause(int at) {
        String pair = word(at) + " " + word(at + 1);
        boolean percent = word(at).equals("PERCENT")
                && (word(at - 2).equals("TOP") || word(at - 4).equals("TOP"));
        if (percent
                || (CLAUSES.contains(pair)
                        && (!word(at).equals("MODIFY") || word(at - 1).equals(".")))) {
            throw Syntax.error(
                    tokens.get(at),
                    Errors.UNSUPPORTED,
                    (percent ? "TOP PERCENT" : pair.replace("(", "").strip())
                            + " is not supported. Rewrite the statement without it, or do that in Java.");
        }
    }

    private boolean begins(int at) {
        String first = word(at);
        String second = word(at + 1);
        // SET NOCOUNT ON ends a statement, and no other ON comes before these words.
        if (CONTINUING.contains(word(at - 1)) && !word(at - 1).equals("ON")) {
            return false;
        }
        return switch (first) {
            case "CREATE", "DROP" ->
                OBJECTS.contains(second)
                        || second.equals("OR")
                        || second.equals("ROLE")
                        || second.equals("SERVER")
                        || (second.equals("EVENT")
                                && (word(at + 2).equals("SESSION")
                                        || (word(at + 4).equals("ON")
                                                && !word(at + 5).equals("QUEUE"))));
            case "ALTER" ->
                OBJECTS.contains(second)
                        || second.equals("SCHEMA")
                        || (second.equals("DATABASE")
                                && words("ADD MODIFY REMOVE COLLATE CONFIGURATION")
                                        .contains(word(at + 3)));
            case "GRANT", "DENY", "REVOKE" ->
                words("EXEC EXECUTE INSERT UPDATE DELETE CREATE IMPERSONATE AUTHENTICATE SUBSCRIBE")
                                .contains(second)
                        || word(at + 2).equals("DATABASE")
                        || (word(at + 2).equals("ON")
                                && word(at + 3).matches("SCHEMA|SYS")
                                && word(at + 4).matches("::|\\."));
            case "INSERT", "UPDATE", "DELETE" -> !targetOf(at).startsWith("@");
            case "BACKUP", "RESTORE" -> words("DATABASE LOG SERVICE").contains(second);
            case "EXEC", "EXECUTE" -> second.equals("AS") && word(at + 3).equals("=");
            default ->
                second.equals(":")
                        || (ALWAYS.contains(first)
                                && !words("QUEUE SERVICE TYPE CONTRACT TOPIC ROUTE FROM AS SELECT .")
                                        .contains(word(at - 1)));
        };
    }

    private String targetOf(int at) {
        int next = at + 1 + (word(at + 1).equals("TOP") ? 4 : 0);
        return word(word(next).equals("INTO") || word(next).equals("FROM") ? next + 1 : next);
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
            } else if (word.equals(";") || (STARTS.contains(word) && !first.equals("MERGE") && !isWithin(at))) {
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
                    || words("OR ALTER INTO FROM IF EXISTS ROLE SERVER EVENT NOTIFICATION DATABASE AS")
                            .contains(word);
            name.append(word.equals(".") || word(at - 1).equals(".") ? "" : " ")
                    .append(keyword ? word : tokens.get(at).getText());
            if (!keyword && !word.equals(".") && !word(at + 1).equals(".")) {
                break;
            }
        }
        return name.toString();
    }
}
