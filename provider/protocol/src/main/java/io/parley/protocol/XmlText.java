package io.parley.protocol;

import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;

/** XML in a string. It asks for the JDK's own StAX, since a server's would spell the same text in other bytes. */
public final class XmlText {
    /** What to write. */
    public interface Writing {
        void to(XMLStreamWriter xml) throws XMLStreamException;
    }

    private XmlText() {}

    public static String write(Writing writing) {
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            writing.to(xml);
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException("The JDK cannot write this XML.", e);
        }
        return text.toString();
    }

    /** As the content of an element. Line ends stay as they are. */
    public static String escape(String text) {
        return write(xml -> xml.writeCharacters(text));
    }

    static String unescape(String content) throws XMLStreamException {
        XMLStreamReader xml =
                XMLInputFactory.newDefaultFactory().createXMLStreamReader(new StringReader("<a>" + content + "</a>"));
        xml.nextTag();
        return xml.getElementText();
    }
}
