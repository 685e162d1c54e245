package io.parley.spring;

import io.micrometer.observation.ObservationRegistry;
import io.parley.jms.FailureLog;
import io.parley.spring.transaction.JoiningConnectionFactory;
import io.parley.spring.transaction.SpringTransactions;
import io.parley.spring.transaction.TransactionalListener;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.jms.config.JmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpoint;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/** Gives each {@code @JmsListener} on Parley its transaction, whichever container factory it uses. */
final class ListenerRegistry extends JmsListenerEndpointRegistry {
    private static final String DEFAULT_FACTORY = "jmsListenerContainerFactory";

    private static final String CONCURRENCY = "1-4";

    private final ConfigurableListableBeanFactory beans;

    ListenerRegistry(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    protected MessageListenerContainer createListenerContainer(
            JmsListenerEndpoint endpoint, JmsListenerContainerFactory<?> factory) {
        return super.createListenerContainer(endpoint, same -> {
            MessageListenerContainer made = factory.createListenerContainer(endpoint);
            if (made instanceof AbstractMessageListenerContainer container
                    && isParleys(container.getConnectionFactory())) {
                adapt(container, endpoint, factory);
            }
            return made;
        });
    }

    @SuppressWarnings("unchecked")
    private void adapt(AbstractMessageListenerContainer container, JmsListenerEndpoint endpoint, Object factory) {
        // Otherwise the message is acknowledged before the listener runs, and is lost if that throws.
        if (container.getSessionAcknowledgeMode() == Session.AUTO_ACKNOWLEDGE) {
            container.setSessionTransacted(true);
        }
        MethodJmsListenerEndpoint method = endpoint instanceof MethodJmsListenerEndpoint annotated ? annotated : null;
        // Each thread on a topic would be a subscriber of its own.
        boolean several = container instanceof DefaultMessageListenerContainer
                && !container.isPubSubDomain()
                && method != null
                && method.getConcurrency() == null
                && isUntouched(factory);
        if (several) {
            container.setConcurrency(CONCURRENCY);
        }
        // Spring would log a stack trace for each of the endless retries.
        if (container.getErrorHandler() == null) {
            container.setErrorHandler(
                    failure -> FailureLog.warn("The listener on " + container.getDestinationName(), failure));
        }
        if (container.getObservationRegistry() == null) {
            beans.getBeanProvider(ObservationRegistry.class).ifUnique(container::setObservationRegistry);
        }
        Object listener = container.getMessageListener();
        if (listener != null && container.isSessionTransacted()) {
            container.setMessageListener(new TransactionalListener(
                    listener instanceof SessionAwareMessageListener<?> aware
                            ? (SessionAwareMessageListener<Message>) aware
                            : (message, session) -> ((MessageListener) listener).onMessage(message),
                    beans.getBean(SpringTransactions.class),
                    new ListenerTerms(beans).of(method, several)));
        }
    }

    /** Whether it is the automatic factory, with no number of threads given. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isUntouched(Object factory) {
        if (!beans.containsBeanDefinition(DEFAULT_FACTORY) || beans.getBean(DEFAULT_FACTORY) != factory) {
            return false;
        }
        String maker = String.valueOf(beans.getBeanDefinition(DEFAULT_FACTORY).getFactoryBeanName());
        Environment environment = beans.getBean(Environment.class);
        return (maker.startsWith("org.springframework.boot.") || maker.equals(JmsDefaults.class.getName()))
                && !environment.containsProperty("spring.jms.listener.min-concurrency")
                && !environment.containsProperty("spring.jms.listener.max-concurrency");
    }

    private static boolean isParleys(@Nullable ConnectionFactory factory) {
        return factory instanceof JoiningConnectionFactory
                || (factory instanceof SingleConnectionFactory cache && isParleys(cache.getTargetConnectionFactory()));
    }
}
