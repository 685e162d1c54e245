package io.parley.broker;

import io.parley.engine.Check;
import io.parley.engine.Selector;
import io.parley.engine.port.Content;

/** Lets tests in other packages use the real validator and selectors. */
public final class Validations {
    private static final Validator VALIDATOR = new Validator();

    private Validations() {}

    public static Check.Verdict validate(Check check, byte[] content) {
        return check == null ? null : VALIDATOR.validate(check, Content.decode(content));
    }

    public static Selector selector(String text) {
        return new JmsSelector(text);
    }
}
