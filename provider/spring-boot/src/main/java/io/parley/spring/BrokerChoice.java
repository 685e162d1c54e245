package io.parley.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Decides which broker an application uses. A test must not consume the messages of a real one by accident. */
final class BrokerChoice {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerChoice.class);
    private static final String IN_TEST = "org.springframework.boot.test.context.SpringBootTestContextBootstrapper";
    private static final Pattern COMMON_FILE =
            Pattern.compile("Config resource .*[/\\\\\\[]application[.](properties|ya?ml)].*");
    private static final Pattern KEPT_OPTION = Pattern.compile("(?<=[?&])(autoCreate|allowClasses|clientId)=[^&]*");

    private BrokerChoice() {}

    static ParleyProperties of(ParleyProperties given, Environment environment) {
        String url = requireNonNullElse(given.url(), "").strip();
        if (environment.containsProperty(IN_TEST) && (url.isEmpty() || isFromCommonFile(environment))) {
            if (!ClassUtils.isPresent("io.parley.broker.EmbeddedPort", BrokerChoice.class.getClassLoader())) {
                throw new IllegalStateException(
                        "A test gets a Parley broker in memory, which needs the dependency io.parley:parley-broker. Add it with test scope, or set parley.url in the test.");
            }
            LOG.info("This test has a Parley broker of its own, in memory. For another, set parley.url in the test.");
            String options =
                    KEPT_OPTION.matcher(url).results().map(MatchResult::group).collect(Collectors.joining("&"));
            return new ParleyProperties(
                    "mem:test-" + UUID.randomUUID() + (options.isEmpty() ? "" : "?" + options), null, null, true);
        }
        if (url.isEmpty()) {
            throw new IllegalStateException(
                    "The property parley.url is not set. Give file:DIR for a broker inside this application, or tcp://HOST:PORT or tls://HOST:PORT for a server.");
        }
        return given;
    }

    private static boolean isFromCommonFile(Environment environment) {
        for (var source : ConfigurationPropertySources.get(environment)) {
            if (source.getConfigurationProperty(ConfigurationPropertyName.of("parley.url")) != null) {
                return source.getUnderlyingSource() instanceof org.springframework.core.env.PropertySource<?> file
                        && COMMON_FILE.matcher(file.getName()).matches();
            }
        }
        return false;
    }
}
