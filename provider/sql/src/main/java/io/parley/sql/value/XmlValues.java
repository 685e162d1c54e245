package io.parley.sql.value;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.XmlText;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.namespace.NamespaceContext;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathEvaluationResult;
import javax.xml.xpath.XPathException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** The type xml, held as text in SQL Server's normal form, and its methods, on XPath 1.0. */
public final class XmlValues {
    private static final Pattern DECLARATION = Pattern.compile(
            "\\s*declare\\s+(?:namespace\\s+([\\w.-]+)\\s*=|default\\s+element\\s+namespace)\\s*[\"']([^\"']*)[\"']\\s*;");
    private static final Pattern STEP = Pattern.compile(
            "\"[^\"]*\"|'[^']*'|(\\*:)?([\\p{L}_][\\p{L}\\p{N}_.-]*+)(:[\\p{L}\\p{N}_.*-]++|\\s*+\\(|\\s*+::)?");
    private static final String DEFAULT = "default--";

    private XmlValues() {}

    /** From text or bytes. The declaration, comments and blanks between elements go. */
    static String normal(Object value) {
        StringBuilder out = new StringBuilder();
        write(parse(value), out, false);
        Values.requireSize(out.length());
        return out.toString();
    }

    /** With SQL Server's references for the blanks that a parser would otherwise change. */
    public static String escape(String text, boolean attribute) {
        String escaped = XmlText.escape(text).replace("\r", "&#x0D;");
        return attribute
                ? escaped.replace("\"", "&quot;").replace("\n", "&#x0A;").replace("\t", "&#x09;")
                : escaped;
    }

    /** The text of the first match, or null. The default namespace has the empty prefix. */
    public static @Nullable String value(String xml, String path, Map<String, String> namespaces) {
        Object result = evaluate(xml, path, namespaces);
        if (result instanceof XPathNodes nodes) {
            return nodes.size() == 0 ? null : textOf(nodes.iterator().next());
        }
        return result instanceof Double number
                ? number.isNaN() || number.isInfinite() ? null : Casts.show(number, Type.FLOAT)
                : result.toString();
    }

    public static boolean exists(String xml, String path, Map<String, String> namespaces) {
        return !(evaluate(xml, path, namespaces) instanceof XPathNodes nodes) || nodes.size() > 0;
    }

    public static String query(String xml, String path, Map<String, String> namespaces) {
        if (!(evaluate(xml, path, namespaces) instanceof XPathNodes nodes)) {
            return escape(requireNonNullElse(value(xml, path, namespaces), ""), false);
        }
        StringBuilder out = new StringBuilder();
        for (Node node : nodes) {
            if (path.strip().startsWith("data(")) {
                out.append(out.isEmpty() ? "" : " ").append(escape(textOf(node), false));
            } else {
                write(node, out, true);
            }
            Values.requireSize(out.length());
        }
        return out.toString();
    }

    private static String textOf(Node node) {
        if (!(node instanceof Document)) {
            return node.getTextContent();
        }
        StringBuilder text = new StringBuilder();
        for (Node child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
            text.append(child.getTextContent());
        }
        return text.toString();
    }

    private static Object evaluate(String xml, String given, Map<String, String> outer) {
        Map<String, String> namespaces = new HashMap<>(outer);
        int start = 0;
        for (Matcher declared = DECLARATION.matcher(given);
                declared.region(start, given.length()).lookingAt();
                start = declared.end()) {
            namespaces.put(requireNonNullElse(declared.group(1), ""), declared.group(2));
        }
        String path = given.substring(start);
        if (path.contains("sql:variable(") || path.contains("sql:column(")) {
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "sql:variable and sql:column are not supported. Compare the result of value() instead.");
        }
        try {
            XPathFactory factory = XPathFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            XPath xpath = factory.newXPath();
            xpath.setNamespaceContext(new Prefixes(namespaces));
            XPathEvaluationResult<?> result = xpath.evaluateExpression(
                    STEP.matcher(path)
                            .replaceAll(
                                    step -> Matcher.quoteReplacement(rewrite(step, path, namespaces.containsKey("")))),
                    parse(xml));
            return result.value();
        } catch (BrokerException e) {
            throw e;
        } catch (XPathException | RuntimeException e) {
            throw new BrokerException(
                    SqlErrors.BAD_XPATH,
                    "The path " + path.strip() + " cannot be used: " + e.getMessage()
                            + ". Use XPath 1.0, after any namespace declarations.",
                    e);
        }
    }

    /** XPath 1.0 has neither {@code *:name} nor a default namespace, and the JDK's has functions that read the JVM's properties. */
    private static String rewrite(MatchResult step, String path, boolean hasDefault) {
        String name = step.group(2);
        String before = path.substring(0, step.start()).stripTrailing();
        if (name == null || step.group(3) != null) {
            return "data".equals(name) ? "(" : "system-property".equals(name) ? "no-such-function(" : step.group();
        } else if (step.group(1) != null) {
            return "*[local-name()='" + name + "']";
        }
        return !hasDefault || before.endsWith("@") || name.matches("and|or|div|mod") ? name : DEFAULT + ":" + name;
    }

    private static Document parse(Object value) {
        try {
            Builder builder = new Builder(DocumentBuilderFactory.newDefaultNSInstance()
                    .newDocumentBuilder()
                    .newDocument());
            Xml.parse(value instanceof byte[] bytes ? Xml.decode(bytes) : (String) value, builder);
            return builder.document;
        } catch (SAXException | ParserConfigurationException e) {
            throw new BrokerException(SqlErrors.BAD_XML, "The value is not XML: " + e.getMessage(), e);
        }
    }

    /** @param alone whether it leaves its ancestors, and so must repeat their namespaces */
    private static void write(Node node, StringBuilder out, boolean alone) {
        if (node instanceof Element element) {
            out.append('<').append(element.getTagName());
            Map<String, String> attributes = new LinkedHashMap<>(Builder.attributesOf(element));
            for (Node above = node.getParentNode();
                    alone && above instanceof Element ancestor;
                    above = above.getParentNode()) {
                Builder.attributesOf(ancestor).forEach((name, text) -> {
                    if (name.startsWith("xmlns")) {
                        attributes.putIfAbsent(name, text);
                    }
                });
            }
            attributes.forEach((name, text) -> out.append(' ')
                    .append(name)
                    .append("=\"")
                    .append(escape(text, true))
                    .append('"'));
            out.append(node.hasChildNodes() ? ">" : "/>");
        } else if (!(node instanceof Document)) {
            out.append(escape(node.getNodeValue(), false));
            return;
        }
        for (Node child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
            write(child, out, false);
        }
        if (node instanceof Element && node.hasChildNodes()) {
            out.append("</").append(node.getNodeName()).append('>');
        }
    }

    /** Builds a document that may have text and several elements at its top. */
    private static final class Builder extends DefaultHandler {
        private static final int MAX_ELEMENTS = 200_000;

        final Document document;
        private final StringBuilder text = new StringBuilder();
        private Map<String, String> pending = new LinkedHashMap<>();
        private Node current;
        private int elements;

        Builder(Document document) {
            this.document = document;
            this.current = document;
            document.setStrictErrorChecking(false);
        }

        /** A DOM sorts attributes, so their order is kept beside it. */
        @SuppressWarnings("unchecked")
        static Map<String, String> attributesOf(Element element) {
            return requireNonNullElse((Map<String, String>) element.getUserData("order"), Map.of());
        }

        @Override
        public void startPrefixMapping(String prefix, String uri) {
            pending.put(prefix.isEmpty() ? "xmlns" : "xmlns:" + prefix, uri);
        }

        @Override
        public void startElement(String uri, String name, String qualified, Attributes attributes) throws SAXException {
            if (++elements > MAX_ELEMENTS) {
                throw new SAXException("it has more than the " + MAX_ELEMENTS + " elements that a script can hold.");
            }
            flush();
            Element element = document.createElementNS(uri.isEmpty() ? null : uri, qualified);
            for (int i = 0; i < attributes.getLength(); i++) {
                element.setAttributeNS(
                        attributes.getURI(i).isEmpty() ? null : attributes.getURI(i),
                        attributes.getQName(i),
                        attributes.getValue(i));
                pending.put(attributes.getQName(i), attributes.getValue(i));
            }
            if (!pending.isEmpty()) {
                element.setUserData("order", pending, null);
                pending = new LinkedHashMap<>();
            }
            current = current.appendChild(element);
        }

        @Override
        public void endElement(String uri, String name, String qualified) {
            flush();
            current = current.getParentNode();
        }

        @Override
        public void characters(char[] units, int start, int length) {
            text.append(units, start, length);
        }

        @Override
        public void endDocument() {
            flush();
        }

        private void flush() {
            if (!text.toString().isBlank()) {
                current.appendChild(document.createTextNode(text.toString()));
            }
            text.setLength(0);
        }
    }

    private record Prefixes(Map<String, String> uris) implements NamespaceContext {
        @Override
        public @Nullable String getNamespaceURI(String prefix) {
            return uris.get(prefix.equals(DEFAULT) ? "" : prefix);
        }

        @Override
        public @Nullable String getPrefix(String uri) {
            return null;
        }

        @Override
        public Iterator<String> getPrefixes(String uri) {
            return Collections.emptyIterator();
        }
    }
}
