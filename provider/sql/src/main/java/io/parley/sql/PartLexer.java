package io.parley.sql;

import io.parley.protocol.Execution;
import org.antlr.v4.runtime.CharStreams;

/** Its tokens can tell which file they are from. */
final class PartLexer extends BrokerSqlLexer {
    final Execution.Part part;

    PartLexer(Execution.Part part) {
        super(CharStreams.fromString(ScriptLines.withoutComments(part)));
        this.part = part;
        setLine(part.firstLine());
    }
}
