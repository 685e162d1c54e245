package io.parley.itests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.parley");

    @Test
    void dependenciesPointOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("api")
                .definedBy("io.parley.api..")
                .layer("engine")
                .definedBy("io.parley.engine..")
                .layer("database")
                .definedBy("io.parley.database..")
                .layer("store")
                .definedBy("io.parley.store..")
                .layer("cluster")
                .definedBy("io.parley.cluster..")
                .layer("wire")
                .definedBy("io.parley.wire..")
                .layer("sql")
                .definedBy("io.parley.sql..")
                .layer("jms")
                .definedBy("io.parley.jms..", "io.parley.jndi..")
                .layer("broker")
                .definedBy("io.parley.broker..")
                .layer("console")
                .definedBy("io.parley.console..")
                .layer("cli")
                .definedBy("io.parley.cli..")
                .whereLayer("console")
                .mayOnlyAccessLayers("engine")
                .whereLayer("api")
                .mayNotAccessAnyLayer()
                .whereLayer("engine")
                .mayOnlyAccessLayers("api")
                .whereLayer("store")
                .mayNotAccessAnyLayer()
                .whereLayer("cluster")
                .mayOnlyAccessLayers("store")
                .whereLayer("wire")
                .mayNotAccessAnyLayer()
                .whereLayer("sql")
                .mayOnlyAccessLayers("engine")
                .whereLayer("jms")
                .mayOnlyAccessLayers("api", "engine", "database")
                .whereLayer("database")
                .mayOnlyAccessLayers("engine")
                .whereLayer("broker")
                .mayOnlyBeAccessedByLayers("cli")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(CLASSES);
    }

    @Test
    void clientsKnowOnlyThePort() {
        noClasses()
                .that()
                .resideInAnyPackage("io.parley.jms..", "io.parley.jndi..", "io.parley.sql..", "io.parley.database..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.parley.engine", "io.parley.engine.log", "io.parley.engine.link")
                .check(CLASSES);
    }

    @Test
    void theEngineHasNoThreadsOrInputOutput() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.parley.engine",
                        "io.parley.engine.log",
                        "io.parley.engine.link",
                        "io.parley.engine.catalog",
                        "io.parley.engine.client",
                        "io.parley.engine.codec")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.util.concurrent..",
                        "java.io..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.net..",
                        "org.slf4j..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, ThreadLocal.class)
                .check(CLASSES);
    }

    @Test
    void theEngineHasNoClockOrRandomness() {
        noClasses()
                .that()
                .resideInAPackage("io.parley.engine..")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(UUID.class, "randomUUID")
                .orShould()
                .callMethod(Math.class, "random")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(java.util.random.RandomGenerator.class)
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Clock.class)
                .check(CLASSES);
    }

    @Test
    void eachLibraryStaysInItsModule() {
        Map.of(
                        "org.apache.activemq.artemis.core..",
                        "io.parley.store..",
                        "org.apache.activemq.artemis.selector..",
                        "io.parley.broker..",
                        "picocli..",
                        "io.parley.cli..",
                        "org.bouncycastle..",
                        "io.parley.(wire|cluster)..",
                        "org.apache.ratis..",
                        "io.parley.cluster..",
                        "org.antlr..",
                        "io.parley.sql..",
                        "org.h2..",
                        "io.parley.sql.h2..",
                        "org.jline..",
                        "io.parley.cli..")
                .forEach((library, home) -> noClasses()
                        .that()
                        .resideOutsideOfPackage(home)
                        .should()
                        .dependOnClassesThat()
                        .resideInAPackage(library)
                        .check(CLASSES));
    }
}
