package io.parley.content.validation;

import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.ContentHandler;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.LocatorImpl;

/** Passes on each top-level element of XML content as a document of its own, and allows nothing else there. */
abstract class TopLevelElements extends DefaultHandler {
    private Locator locator = new LocatorImpl();
    private @Nullable ContentHandler document;
    private int depth;
    private boolean any;

    /** What takes the next element. */
    abstract ContentHandler newDocument() throws SAXException;

    /** Called before each start tag is passed on. */
    void element(int atDepth, String uri, String name, Attributes attributes) throws SAXException {}

    @Override
    public void setDocumentLocator(Locator given) {
        locator = given;
    }

    @Override
    public void startPrefixMapping(String prefix, String uri) throws SAXException {
        document().startPrefixMapping(prefix, uri);
    }

    @Override
    public void endPrefixMapping(String prefix) throws SAXException {
        if (document != null) {
            document.endPrefixMapping(prefix);
        }
    }

    @Override
    public void startElement(String uri, String name, String qualified, Attributes attributes) throws SAXException {
        element(depth++, uri, name, attributes);
        document().startElement(uri, name, qualified, attributes);
    }

    @Override
    public void endElement(String uri, String name, String qualified) throws SAXException {
        document().endElement(uri, name, qualified);
        if (--depth == 0) {
            document().endDocument();
            document = null;
        }
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
        if (depth > 0) {
            document().characters(text, start, length);
        } else if (!new String(text, start, length).isBlank()) {
            throw new SAXException("it has text outside any element.");
        }
    }

    @Override
    public void endDocument() throws SAXException {
        if (!any) {
            throw new SAXException("it has no element.");
        }
    }

    private ContentHandler document() throws SAXException {
        if (document == null) {
            any = true;
            document = newDocument();
            document.setDocumentLocator(locator);
            document.startDocument();
        }
        return document;
    }
}
