package io.parley.spring;

import static java.util.Objects.requireNonNull;

import io.parley.spring.transaction.TransactionRows;
import io.parley.spring.transaction.TransactionalListener;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** Reads a listener's transaction from its {@code @Transactional}. Without one, it gets the application's default. */
final class ListenerTerms {
    private static final Set<Integer> WITHOUT = Set.of(
            TransactionDefinition.PROPAGATION_SUPPORTS,
            TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
            TransactionDefinition.PROPAGATION_NEVER);

    private final ConfigurableListableBeanFactory beans;

    ListenerTerms(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Null if the listener is to have no database transaction. */
    TransactionalListener.@Nullable Terms of(@Nullable MethodJmsListenerEndpoint endpoint, boolean sharesPermits) {
        Method method = endpoint == null ? null : endpoint.getMethod();
        Object bean = endpoint == null ? null : endpoint.getBean();
        AnnotationTransactionAttributeSource annotations = new AnnotationTransactionAttributeSource(false);
        annotations.setEmbeddedValueResolver(new EmbeddedValueResolver(beans));
        TransactionAttribute given = method == null || bean == null
                ? null
                : annotations.getTransactionAttribute(method, AopUtils.getTargetClass(bean));
        if (given != null && WITHOUT.contains(given.getPropagationBehavior())) {
            return null;
        }
        String name = method == null
                ? "A JMS listener"
                : "The listener " + method.getDeclaringClass().getSimpleName() + "." + method.getName();
        PlatformTransactionManager manager = managerOf(name, given == null ? null : given.getQualifier());
        if (manager == null) {
            return null;
        }
        DefaultTransactionDefinition definition =
                given == null ? new DefaultTransactionDefinition() : new DefaultTransactionDefinition(given);
        if (definition.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRES_NEW) {
            definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
        } else if (requireNonNull(method).getReturnType() != void.class) {
            throw new IllegalStateException(
                    name
                            + " has REQUIRES_NEW, so its transaction would commit before its reply is sent. Remove that propagation.");
        }
        return new TransactionalListener.Terms(
                manager,
                definition,
                sharesPermits ? beans.getBean(TransactionRows.class).listenerPermits(manager) : null);
    }

    private @Nullable PlatformTransactionManager managerOf(String listener, @Nullable String qualifier) {
        TransactionRows rows = beans.getBean(TransactionRows.class);
        var managers = beans.getBeanProvider(PlatformTransactionManager.class);
        PlatformTransactionManager chosen = qualifier == null || qualifier.isEmpty()
                ? managers.getIfUnique()
                : BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, PlatformTransactionManager.class, qualifier);
        if (chosen != null) {
            return rows.hasDatabase(chosen) ? chosen : null;
        }
        List<PlatformTransactionManager> candidates =
                managers.stream().filter(rows::hasDatabase).toList();
        if (candidates.size() > 1) {
            throw new IllegalStateException(
                    listener
                            + " could commit with any of several databases. Name its transaction manager in @Transactional, make one @Primary, or use @Transactional(propagation = NOT_SUPPORTED).");
        }
        return candidates.isEmpty() ? null : candidates.get(0);
    }
}
