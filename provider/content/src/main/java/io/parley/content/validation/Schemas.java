package io.parley.content.validation;

import io.parley.protocol.XmlText;
import io.parley.sql.value.Xml;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import javax.xml.transform.TransformerConfigurationException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXTransformerFactory;
import javax.xml.transform.sax.TransformerHandler;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.ls.DOMImplementationLS;
import org.w3c.dom.ls.LSInput;
import org.xml.sax.Attributes;
import org.xml.sax.ContentHandler;
import org.xml.sax.SAXException;

/**
 * Compiles a collection's XSD documents as one schema. They may share a namespace and import each other in any order;
 * a {@code schemaLocation} is never followed.
 */
final class Schemas extends TopLevelElements {
    private static final String XSD = XMLConstants.W3C_XML_SCHEMA_NS_URI;
    private static final String DOCUMENT = "parley:document/";

    private final List<StringWriter> documents = new ArrayList<>();
    private final List<String> namespaces = new ArrayList<>();

    static Schema compile(List<String> texts) throws SAXException {
        Schemas collection = new Schemas();
        for (String text : texts) {
            Xml.parse(text.strip(), collection);
        }
        SchemaFactory factory = SchemaFactory.newDefaultInstance();
        factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
        factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
        factory.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
        DOMImplementationLS dom;
        try {
            dom = (DOMImplementationLS) DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .getDOMImplementation();
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException("The JDK's XML parser cannot be set up.", e);
        }
        factory.setResourceResolver((type, namespace, publicId, location, base) ->
                collection.resolve(dom.createLSInput(), namespace, location));
        String all = schema("parley:collection", xml -> {
            for (String namespace : new LinkedHashSet<>(collection.namespaces)) {
                xml.writeEmptyElement("import");
                writeUnlessEmpty(xml, "namespace", namespace);
                xml.writeAttribute("schemaLocation", "any");
            }
        });
        return factory.newSchema(new StreamSource(new StringReader(all)));
    }

    @Override
    ContentHandler newDocument() throws SAXException {
        try {
            TransformerHandler copier =
                    ((SAXTransformerFactory) TransformerFactory.newDefaultInstance()).newTransformerHandler();
            StringWriter text = new StringWriter();
            copier.setResult(new StreamResult(text));
            documents.add(text);
            return copier;
        } catch (TransformerConfigurationException e) {
            throw new SAXException(e);
        }
    }

    @Override
    void element(int atDepth, String uri, String name, Attributes attributes) throws SAXException {
        if (atDepth == 0) {
            if (!uri.equals(XSD) || !name.equals("schema")) {
                throw new SAXException("'" + name + "' is not a schema element in the namespace " + XSD + ".");
            }
            namespaces.add(Objects.requireNonNullElse(attributes.getValue("targetNamespace"), ""));
        } else if (atDepth == 1 && uri.equals(XSD) && (name.equals("include") || name.equals("redefine"))) {
            throw new SAXException(
                    "it has an " + name + ", and no file is ever read. Put that schema in the collection instead.");
        }
    }

    /** An import gets a made-up schema that includes all the collection's documents for that namespace. */
    private LSInput resolve(LSInput input, @Nullable String wanted, @Nullable String location) {
        String namespace = wanted == null ? "" : wanted;
        List<String> includes = new ArrayList<>();
        for (int i = 0; i < documents.size(); i++) {
            if ((DOCUMENT + i).equals(location)) {
                input.setSystemId(location);
                input.setStringData(documents.get(i).toString());
                return input;
            } else if (namespaces.get(i).equals(namespace)) {
                includes.add(DOCUMENT + i);
            }
        }
        input.setSystemId(
                "parley:namespace/" + namespaces.indexOf(namespace) + "/" + Integer.toHexString(namespace.hashCode()));
        input.setStringData(schema(namespace, xml -> {
            for (String document : includes) {
                xml.writeEmptyElement("include");
                xml.writeAttribute("schemaLocation", document);
            }
        }));
        return input;
    }

    private static String schema(String namespace, XmlText.Writing content) {
        return XmlText.write(xml -> {
            xml.writeStartElement("schema");
            xml.writeDefaultNamespace(XSD);
            writeUnlessEmpty(xml, "targetNamespace", namespace);
            content.to(xml);
            xml.writeEndElement();
        });
    }

    private static void writeUnlessEmpty(XMLStreamWriter xml, String name, String value) throws XMLStreamException {
        if (!value.isEmpty()) {
            xml.writeAttribute(name, value);
        }
    }
}
