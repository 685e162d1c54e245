package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.Casts;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.XmlValues;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** FOR XML PATH and RAW, and AUTO on one table. */
final class ForXml {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.:-]*");
    private static final Set<String> TEXTS = Set.of("", "*", "text()", "data()", "node()");

    private final List<RowSource.Column> columns;
    private final List<List<String>> paths = new ArrayList<>();
    private final String element;
    private final String declarations;
    private final boolean typed;
    private final String root;

    ForXml(BrokerSqlParser.ForXmlContext context, List<RowSource.Column> columns, Scope scope) {
        String style = context.style.getText().toUpperCase(Locale.ROOT);
        boolean auto = style.equals("AUTO") && scope.sources.size() == 1;
        if (!auto && !style.equals("PATH") && !style.equals("RAW")) {
            throw new BrokerException(
                    Errors.UNSUPPORTED, "This FOR XML " + style + " is not supported. Use FOR XML PATH.");
        }
        this.columns = columns;
        this.element = context.STRING() != null
                ? Identifiers.string(context.STRING())
                : auto ? scope.sources.get(0).alias() : "row";
        this.typed = context.xmlOption().stream().anyMatch(option -> option.TYPE() != null);
        this.root = context.xmlOption().stream()
                .filter(option -> option.ROOT() != null)
                .map(option -> option.STRING() == null ? "root" : Identifiers.string(option.STRING()))
                .findFirst()
                .orElse("");
        this.declarations = scope.namespaces.entrySet().stream()
                .map(each -> " xmlns" + (each.getKey().isEmpty() ? "" : ":" + each.getKey()) + "=\""
                        + XmlValues.escape(each.getValue(), true) + "\"")
                .collect(Collectors.joining());
        boolean attributes =
                !style.equals("PATH") && context.xmlOption().stream().allMatch(option -> option.ELEMENTS() == null);
        columns.forEach(column -> paths.add(List.of(((attributes ? "@" : "") + column.name()).split("/", -1))));
        Stream.concat(Stream.of(element, root), paths.stream().flatMap(List::stream))
                .forEach(name -> {
                    if (!TEXTS.contains(name)
                            && !NAME.matcher(name.replaceFirst("^@", "")).matches()) {
                        throw new BrokerException(
                                SqlErrors.BAD_XML_NAME,
                                "'" + name + "' is not a name in XML. Give the column an alias.");
                    }
                });
    }

    Type type() {
        return typed ? Type.XML : Type.NVARCHAR;
    }

    String whole(String rows) {
        return root.isEmpty() ? rows : "<" + root + declarations + ">" + rows + "</" + root + ">";
    }

    String row(IntFunction<@Nullable Object> values) {
        Tags out = new Tags(root.isEmpty() ? declarations : "");
        List<String> prefix = element.isEmpty() ? List.of() : List.of(element);
        out.moveTo(prefix, true);
        for (int i = 0; i < columns.size(); i++) {
            String last = paths.get(i).get(paths.get(i).size() - 1);
            boolean attribute = last.startsWith("@");
            List<String> path = Stream.concat(
                            prefix.stream(),
                            paths.get(i).stream()
                                    .limit(paths.get(i).size() - (attribute || TEXTS.contains(last) ? 1L : 0L)))
                    .toList();
            Object value = values.apply(i);
            out.moveTo(path, value != null);
            Type type = columns.get(i).type();
            String text = value == null
                    ? null
                    : value instanceof byte[] bytes
                            ? Base64.getEncoder().encodeToString(bytes)
                            : (String) Casts.convert(value, type, Type.NVARCHAR, type.isTime() ? 126 : Casts.NO_STYLE);
            if (text != null && attribute) {
                out.attribute(last.substring(1), text);
            } else if (text != null) {
                out.content(type.equals(Type.XML) ? text : XmlValues.escape(text, false));
            }
        }
        out.moveTo(List.of(), false);
        return out.text.toString();
    }

    /** Neighbouring columns share the elements that their paths share. */
    private static final class Tags {
        final StringBuilder text = new StringBuilder();
        private final List<String> open = new ArrayList<>();
        private final String declarations;
        private boolean inTag;

        Tags(String declarations) {
            this.declarations = declarations;
        }

        void moveTo(List<String> path, boolean opens) {
            while (open.size() > path.size() || !open.equals(path.subList(0, open.size()))) {
                String name = open.remove(open.size() - 1);
                text.append(inTag ? "/>" : "</" + name + ">");
                inTag = false;
            }
            while (opens && open.size() < path.size()) {
                content("<" + path.get(open.size()) + (open.isEmpty() ? declarations : ""));
                open.add(path.get(open.size()));
                inTag = true;
            }
        }

        void attribute(String name, String value) {
            if (!inTag) {
                throw new BrokerException(
                        SqlErrors.BAD_XML_NAME,
                        "The attribute " + name
                                + " has no open element. Put its column before that element's other columns.");
            }
            text.append(' ')
                    .append(name)
                    .append("=\"")
                    .append(XmlValues.escape(value, true))
                    .append('"');
        }

        void content(String more) {
            text.append(inTag ? ">" : "").append(more);
            inTag = false;
        }
    }
}
