package io.parley.cli.install;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** A server's XML configuration, read without regard to namespaces. */
final class Configuration {
    private final Path file;
    private final Document document;

    Configuration(Path file) throws IOException {
        this.file = file;
        if (!Files.isRegularFile(file)) {
            throw InstallCommand.wrongCall(file + " does not exist. Check --server-dir and --config.");
        }
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            var builder = factory.newDocumentBuilder();
            builder.setErrorHandler(new DefaultHandler());
            document = builder.parse(file.toFile());
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException(file + " is not well-formed XML: " + e.getMessage(), e);
        }
    }

    @Nullable
    Element find(String path) {
        return (Element) evaluate(path, XPathConstants.NODE);
    }

    boolean has(String path) {
        return find(path) != null;
    }

    boolean declares(String namespace) {
        return declaring(namespace).findAny().isPresent();
    }

    /** Whether nothing is configured in a subsystem. */
    boolean isEmpty(String namespace) {
        return declaring(namespace)
                .allMatch(each -> each.getElementsByTagName("*").getLength() == 0);
    }

    private Stream<Element> declaring(String namespace) {
        var all = document.getElementsByTagName("*");
        return IntStream.range(0, all.getLength())
                .mapToObj(i -> (Element) all.item(i))
                .filter(each -> each.getAttribute("xmlns").startsWith(namespace));
    }

    /** Removes all that is at the path. */
    void remove(String path) {
        for (Element found = find(path); found != null; found = find(path)) {
            found.getParentNode().removeChild(found);
        }
    }

    /** Empty if there is nothing at the path. */
    String text(String path) {
        return (String) requireNonNull(evaluate(path, XPathConstants.STRING));
    }

    Element require(String path) {
        Element found = find(path);
        if (found == null) {
            throw new BrokerException(
                    Errors.STORAGE, file + " has no " + path + ". Start the server, and run this again.");
        }
        return found;
    }

    /** @param attributes names and values in turn */
    Element add(Element parent, String name, String... attributes) {
        Element child = document.createElement(name);
        for (int i = 0; i < attributes.length; i += 2) {
            child.setAttribute(attributes[i], attributes[i + 1]);
        }
        parent.appendChild(child);
        parent.appendChild(document.createTextNode("\n"));
        return child;
    }

    /** Replaces the file in one step, and keeps the old one beside it. */
    void save() throws IOException {
        Path next = file.resolveSibling(file.getFileName() + ".parley");
        Files.copy(
                file,
                file.resolveSibling(file.getFileName() + ".before-parley"),
                StandardCopyOption.REPLACE_EXISTING,
                StandardCopyOption.COPY_ATTRIBUTES);
        Files.copy(file, next, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
        try (FileOutputStream out = new FileOutputStream(next.toFile())) {
            TransformerFactory.newDefaultInstance()
                    .newTransformer()
                    .transform(new DOMSource(document), new StreamResult(out));
            out.getFD().sync();
        } catch (TransformerException e) {
            throw new IOException(next + " cannot be written: " + e.getMessage(), e);
        }
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private @Nullable Object evaluate(String path, javax.xml.namespace.QName type) {
        try {
            return XPathFactory.newDefaultInstance().newXPath().evaluate(path, document, type);
        } catch (XPathExpressionException e) {
            throw new IllegalArgumentException(path, e);
        }
    }
}
