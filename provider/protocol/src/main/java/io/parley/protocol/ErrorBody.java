package io.parley.protocol;

import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Limits;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The body of an Error message (SYS-2). A negative code is a broker error's number, negated (SYS-3). */
public record ErrorBody(int code, String description) {
    private static final Pattern FORM =
            Pattern.compile("<Code>(-?\\d{1,10})</Code>\\s*<Description>(.*)</Description>", Pattern.DOTALL);

    public Content toContent() {
        StringBuilder xml = new StringBuilder("<?xml version=\"1.0\"?><Error xmlns=\"")
                .append(BuiltIns.ERROR)
                .append("\"><Code>")
                .append(code)
                .append("</Code><Description>");
        xml.append(escape(description));
        return Content.ofUtf16(new byte[0], xml.append("</Description></Error>").toString());
    }

    /** Reads a body with or without the XML declaration; null if it is no Error. */
    public static @Nullable ErrorBody parse(String xml) {
        Matcher parts = FORM.matcher(xml);
        if (!parts.find()) {
            return null;
        }
        String text = parts.group(2).replace("&lt;", "<").replace("&gt;", ">").replace("&#13;", "\r");
        return new ErrorBody((int) Long.parseLong(parts.group(1)), text.replace("&amp;", "&"));
    }

    /** Text as XML can hold it, cut to the length of a description. */
    public static String escape(String text) {
        StringBuilder xml = new StringBuilder();
        text.codePoints().limit(Limits.DESCRIPTION_CHARS).forEach(point -> escape(point, xml));
        return xml.toString();
    }

    private static void escape(int point, StringBuilder xml) {
        switch (point) {
            case '<' -> xml.append("&lt;");
            case '>' -> xml.append("&gt;");
            case '&' -> xml.append("&amp;");
            case '\r' -> xml.append("&#13;");
            case '\n', '\t' -> xml.append((char) point);
            default -> {
                boolean legal =
                        point >= ' ' && (point < 0xD800 || point > 0xDFFF) && point != 0xFFFE && point != 0xFFFF;
                xml.appendCodePoint(legal ? point : 0xFFFD);
            }
        }
    }
}
