package io.parley.spring;

import io.micrometer.observation.ObservationRegistry;
import io.parley.spring.transaction.JoiningConnectionFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsMessageOperations;
import org.springframework.jms.core.JmsMessagingTemplate;
import org.springframework.jms.core.JmsOperations;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.converter.MessageConverter;
import org.springframework.jms.support.destination.DestinationResolver;
import org.springframework.util.ClassUtils;

/**
 * The templates and the listener factory, where Spring Boot does not make them. Version 4 has them in a module that
 * would break version 3, so this starter cannot depend on it.
 */
@AutoConfiguration(after = ParleyAutoConfiguration.class)
@ConditionalOnMissingClass({ParleyAutoConfiguration.JMS_OF_BOOT_3, ParleyAutoConfiguration.JMS_OF_BOOT_4})
@ConditionalOnBean(JoiningConnectionFactory.class)
@EnableJms
@Import(JmsDefaults.ClientRegistrar.class)
class JmsDefaults {
    private final ObjectProvider<MessageConverter> converter;
    private final ObjectProvider<DestinationResolver> resolver;
    private final ObjectProvider<ObservationRegistry> observations;

    JmsDefaults(
            ObjectProvider<MessageConverter> converter,
            ObjectProvider<DestinationResolver> resolver,
            ObjectProvider<ObservationRegistry> observations,
            Environment environment) {
        this.converter = converter;
        this.resolver = resolver;
        this.observations = observations;
        Binder.get(environment)
                .bind("spring.jms", Bindable.mapOf(String.class, String.class))
                .ifBound(given -> {
                    throw new IllegalStateException(
                            "The property spring.jms."
                                    + given.keySet().iterator().next()
                                    + " would have no effect. Add the dependency org.springframework.boot:spring-boot-starter-jms.");
                });
    }

    @Bean
    @ConditionalOnMissingBean(JmsOperations.class)
    JmsTemplate jmsTemplate(JoiningConnectionFactory factory) {
        JmsTemplate template = new JmsTemplate(factory);
        converter.ifUnique(template::setMessageConverter);
        resolver.ifUnique(template::setDestinationResolver);
        observations.ifUnique(template::setObservationRegistry);
        return template;
    }

    @Bean
    @ConditionalOnMissingBean(JmsMessageOperations.class)
    @ConditionalOnSingleCandidate(JmsTemplate.class)
    JmsMessagingTemplate jmsMessagingTemplate(JmsTemplate template) {
        return new JmsMessagingTemplate(template);
    }

    @Bean
    @ConditionalOnMissingBean(name = "jmsListenerContainerFactory")
    DefaultJmsListenerContainerFactory jmsListenerContainerFactory(JoiningConnectionFactory factory) {
        DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
        containers.setConnectionFactory(factory);
        converter.ifUnique(containers::setMessageConverter);
        resolver.ifUnique(containers::setDestinationResolver);
        return containers;
    }

    /** Names {@code JmsClient} as text, since Spring 6 has no such class. */
    static final class ClientRegistrar implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            Class<?> type = ClassUtils.resolveClassName(
                    "org.springframework.jms.core.JmsClient", JmsTemplate.class.getClassLoader());
            ListableBeanFactory beans = (ListableBeanFactory) registry;
            if (beans.getBeanNamesForType(type, true, false).length == 0
                    && beans.getBeanNamesForType(JmsOperations.class, true, false).length == 1) {
                RootBeanDefinition client = new RootBeanDefinition(type);
                client.setTargetType(type);
                client.setFactoryMethodName("create");
                client.getConstructorArgumentValues()
                        .addGenericArgumentValue(
                                new RuntimeBeanReference(JmsOperations.class), JmsOperations.class.getName());
                registry.registerBeanDefinition("jmsClient", client);
            }
        }
    }
}
