package io.parley.spring;

import static java.util.Objects.requireNonNull;

import io.parley.spring.database.ApplicationSources;
import io.parley.spring.database.JdbcRows;
import io.parley.spring.database.MarkerWatch;
import io.parley.spring.transaction.JoiningConnectionFactory;
import io.parley.spring.transaction.SharedClient;
import io.parley.spring.transaction.SpringTransactions;
import io.parley.spring.transaction.TransactionRows;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.jms.config.JmsListenerConfigUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/** Makes Parley the application's connection factory, and joins its work to Spring's transactions. */
@AutoConfiguration(beforeName = {ParleyAutoConfiguration.JMS_OF_BOOT_3, ParleyAutoConfiguration.JMS_OF_BOOT_4})
@ConditionalOnMissingBean(name = "jmsConnectionFactory")
@EnableConfigurationProperties(ParleyProperties.class)
public class ParleyAutoConfiguration {
    static final String JMS_OF_BOOT_3 = "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration";
    static final String JMS_OF_BOOT_4 = "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration";

    private static final String SPRING_JDBC = "org.springframework.jdbc.datasource.ConnectionHolder";

    ParleyAutoConfiguration() {}

    @Bean
    SharedClient parleyClient(ParleyProperties given, ApplicationContext context) throws IOException {
        ParleyProperties chosen = BrokerChoice.of(given, context.getEnvironment());
        List<URL> definitions = new ArrayList<>();
        for (Resource file : context.getResources("classpath*:META-INF/parley.sql")) {
            definitions.add(file.getURL());
        }
        return new SharedClient(
                requireNonNull(chosen.url()),
                chosen.user(),
                chosen.password(),
                chosen.applyDefinitions() ? definitions : List.of());
    }

    @Bean
    JoiningConnectionFactory jmsConnectionFactory(SharedClient client, SpringTransactions transactions) {
        return new JoiningConnectionFactory(client, transactions);
    }

    @Bean
    SpringTransactions parleyTransactions(ObjectProvider<TransactionRows> rows) {
        return new SpringTransactions(SingletonSupplier.of(() -> rows.getObject()));
    }

    @Bean
    static BeanPostProcessor parleyTransactionManagerProcessor(ObjectProvider<SpringTransactions> transactions) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof AbstractPlatformTransactionManager manager) {
                    refuseJta(manager, name);
                    List<TransactionExecutionListener> listeners =
                            new ArrayList<>(manager.getTransactionExecutionListeners());
                    listeners.add(transactions.getObject().listenerFor(manager));
                    manager.setTransactionExecutionListeners(listeners);
                }
                return bean;
            }
        };
    }

    @Bean
    static BeanFactoryPostProcessor parleyListenerRegistryProcessor() {
        return beans -> {
            String name = JmsListenerConfigUtils.JMS_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME;
            if (beans.containsBeanDefinition(name)) {
                ((AbstractBeanDefinition) beans.getBeanDefinition(name))
                        .setInstanceSupplier(() -> new ListenerRegistry(beans));
                beans.clearMetadataCache();
            }
        };
    }

    private static void refuseJta(PlatformTransactionManager manager, String name) {
        for (Class<?> type = manager.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals("org.springframework.transaction.jta.JtaTransactionManager")) {
                throw new IllegalStateException(
                        "The bean '" + name
                                + "' is a JTA transaction manager, which Parley's starter does not join. Remove it, since rows and messages need none;"
                                + " or define the bean jmsConnectionFactory, with Parley.connectionFactory() as its XA factory.");
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = SPRING_JDBC)
    static class WithDatabases {
        @Bean
        ApplicationSources parleySources(ListableBeanFactory beans, Environment environment) {
            return new ApplicationSources(beans, environment.getProperty("spring.application.name", "application"));
        }

        @Bean
        MarkerWatch parleyMarkerWatch(SharedClient client, ApplicationSources sources) {
            return new MarkerWatch(client, sources);
        }

        @Bean
        TransactionRows parleyRows(ApplicationSources sources, MarkerWatch watch) {
            return new JdbcRows(sources, watch);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingClass(SPRING_JDBC)
    static class WithoutDatabases {
        @Bean
        TransactionRows parleyRows() {
            return TransactionRows.NONE;
        }
    }
}
