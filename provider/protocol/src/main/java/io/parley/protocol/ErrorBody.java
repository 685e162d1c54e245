package io.parley.protocol;

import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Limits;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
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
        try {
            return new ErrorBody((int) Long.parseLong(parts.group(1)), XmlText.unescape(parts.group(2)));
        } catch (XMLStreamException notXml) {
            return null;
        }
    }

    /** Text as XML can hold it, cut to the length of a description. */
    public static String escape(String text) {
        int[] points = text.codePoints()
                .limit(Limits.DESCRIPTION_CHARS)
                .map(point -> isLegal(point) ? point : 0xFFFD)
                .toArray();
        // A parser would read a bare CR as LF.
        return XmlText.escape(new String(points, 0, points.length)).replace("\r", "&#13;");
    }

    private static boolean isLegal(int point) {
        return point < ' '
                ? point == '\t' || point == '\n' || point == '\r'
                : (point < 0xD800 || point > 0xDFFF) && point != 0xFFFE && point != 0xFFFF;
    }
}
