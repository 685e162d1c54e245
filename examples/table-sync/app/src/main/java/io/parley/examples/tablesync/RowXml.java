package io.parley.examples.tablesync;

import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;

/**
 * The two message bodies.
 *
 * <pre>{@code
 * <row number="7"><cell>Zoë</cell><cell>one<char code="13"/>two</cell></row>
 * <receipt number="7"/>
 * }</pre>
 */
final class RowXml {
    private RowXml() {}

    static String row(TableRow row) {
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartElement("row");
            xml.writeAttribute("number", Long.toString(row.number()));
            for (String cell : row.cells()) {
                writeCell(xml, cell);
            }
            xml.writeEndElement();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException("Cannot write row " + row.number() + " as XML", e);
        }
        return text.toString();
    }

    static TableRow parseRow(String text) {
        try {
            XMLStreamReader xml = open(text, "row");
            long number = Long.parseLong(xml.getAttributeValue(null, "number"));
            List<String> cells = new ArrayList<>();
            while (xml.nextTag() == XMLStreamConstants.START_ELEMENT) {
                cells.add(readCell(xml));
            }
            return new TableRow(number, cells);
        } catch (XMLStreamException e) {
            throw new IllegalArgumentException("The message is not a <row>: " + e.getMessage(), e);
        }
    }

    static String receipt(long number) {
        return "<receipt number=\"" + number + "\"/>";
    }

    static long parseReceipt(String text) {
        try {
            return Long.parseLong(open(text, "receipt").getAttributeValue(null, "number"));
        } catch (XMLStreamException e) {
            throw new IllegalArgumentException("The message is not a <receipt>: " + e.getMessage(), e);
        }
    }

    private static void writeCell(XMLStreamWriter xml, String cell) throws XMLStreamException {
        xml.writeStartElement("cell");
        for (int c : cell.codePoints().toArray()) {
            if (survivesAsText(c)) {
                xml.writeCharacters(Character.toString(c));
            } else {
                xml.writeEmptyElement("char");
                xml.writeAttribute("code", Integer.toString(c));
            }
        }
        xml.writeEndElement();
    }

    /** XML 1.0 cannot hold most control characters, and its parsers turn CR into LF. */
    private static boolean survivesAsText(int c) {
        return c == '\t' || c == '\n' || (c >= ' ' && c < 0xD800) || (c >= 0xE000 && c < 0xFFFE) || c > 0xFFFF;
    }

    private static String readCell(XMLStreamReader xml) throws XMLStreamException {
        StringBuilder cell = new StringBuilder();
        while (xml.next() != XMLStreamConstants.END_ELEMENT) {
            if (xml.isStartElement()) {
                cell.appendCodePoint(Integer.parseInt(xml.getAttributeValue(null, "code")));
                xml.nextTag();
            } else if (xml.isCharacters()) {
                cell.append(xml.getText());
            }
        }
        return cell.toString();
    }

    private static XMLStreamReader open(String text, String root) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XMLStreamReader xml = factory.createXMLStreamReader(new StringReader(text));
        xml.nextTag();
        xml.require(XMLStreamConstants.START_ELEMENT, null, root);
        return xml;
    }
}
