package io.parley.jms.session;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import org.jspecify.annotations.Nullable;

/** The many ways to ask a session for a consumer, a producer or a browser, each brought to its fullest form. */
interface SessionOverloads extends QueueSession, TopicSession {
    ParleyConsumer subscribe(@Nullable Topic topic, @Nullable String selector, Subscription terms) throws JMSException;

    @Override
    ParleyConsumer createConsumer(Destination destination, @Nullable String selector, boolean noLocal)
            throws JMSException;

    @Override
    ParleyProducer createProducer(@Nullable Destination destination) throws JMSException;

    @Override
    default TextMessage createTextMessage() throws JMSException {
        return createTextMessage(null);
    }

    @Override
    default ObjectMessage createObjectMessage() throws JMSException {
        return createObjectMessage(null);
    }

    @Override
    default QueueSender createSender(@Nullable Queue queue) throws JMSException {
        return createProducer(queue);
    }

    @Override
    default TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
        return createProducer(topic);
    }

    @Override
    default QueueBrowser createBrowser(Queue queue) throws JMSException {
        return createBrowser(queue, null);
    }

    @Override
    default ParleyConsumer createConsumer(Destination destination) throws JMSException {
        return createConsumer(destination, null, false);
    }

    @Override
    default ParleyConsumer createConsumer(Destination destination, @Nullable String selector) throws JMSException {
        return createConsumer(destination, selector, false);
    }

    @Override
    default ParleyConsumer createReceiver(Queue queue) throws JMSException {
        return createConsumer(queue, null, false);
    }

    @Override
    default ParleyConsumer createReceiver(Queue queue, @Nullable String selector) throws JMSException {
        return createConsumer(queue, selector, false);
    }

    @Override
    default ParleyConsumer createSubscriber(Topic topic) throws JMSException {
        return createSubscriber(topic, null, false);
    }

    @Override
    default ParleyConsumer createSubscriber(Topic topic, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return subscribe(topic, selector, Subscription.unnamed(noLocal));
    }

    @Override
    default ParleyConsumer createDurableSubscriber(Topic topic, String name) throws JMSException {
        return createDurableConsumer(topic, name, null, false);
    }

    @Override
    default ParleyConsumer createDurableSubscriber(Topic topic, String name, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return createDurableConsumer(topic, name, selector, noLocal);
    }

    @Override
    default ParleyConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
        return createDurableConsumer(topic, name, null, false);
    }

    @Override
    default ParleyConsumer createDurableConsumer(Topic topic, String name, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return subscribe(topic, selector, Subscription.named(name, true, false, noLocal));
    }

    @Override
    default ParleyConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
        return createSharedConsumer(topic, name, null);
    }

    @Override
    default ParleyConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector)
            throws JMSException {
        return subscribe(topic, selector, Subscription.named(name, false, true, false));
    }

    @Override
    default ParleyConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
        return createSharedDurableConsumer(topic, name, null);
    }

    @Override
    default ParleyConsumer createSharedDurableConsumer(Topic topic, String name, @Nullable String selector)
            throws JMSException {
        return subscribe(topic, selector, Subscription.named(name, true, true, false));
    }
}
