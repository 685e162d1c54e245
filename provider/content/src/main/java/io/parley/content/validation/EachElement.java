package io.parley.content.validation;

import javax.xml.validation.Schema;
import javax.xml.validation.ValidatorHandler;
import org.xml.sax.ContentHandler;

/** Validates each top-level element against a schema. A compiled schema ignores the hints in a message. */
final class EachElement extends TopLevelElements {
    private final ValidatorHandler validator;

    EachElement(Schema schema) {
        validator = schema.newValidatorHandler();
    }

    @Override
    ContentHandler newDocument() {
        return validator;
    }
}
