<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>parley-rar</artifactId>
  <packaging>rar</packaging>
  <description>The Jakarta Connectors resource adapter.</description>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-broker</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-console</artifactId>
    </dependency>
    <!-- For servers that bring no SLF4J provider of their own. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.resource</groupId>
      <artifactId>jakarta.resource-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.transaction</groupId>
      <artifactId>jakarta.transaction-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>parley</finalName>
    <plugins>
      <!-- The rar plugin packs the adapter's own classes only as a jar. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-rar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <!-- WildFly hides sun.misc.Unsafe from the journal and Netty, Kerberos and the HTTP server without this. -->
              <Dependencies>jdk.unsupported,java.security.jgss,jdk.security.auth,jdk.httpserver</Dependencies>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- The whole public API is known here. .ci/freeze-api makes what it is compared with. -->
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>cmp</goal>
            </goals>
            <configuration>
              <oldVersions>
                <configurationFile implementation="japicmp.maven.ConfigurationFile">
                  <path>${project.basedir}/../.ci/released-api.jar</path>
                </configurationFile>
              </oldVersions>
              <newVersions>
                <configurationFile implementation="japicmp.maven.ConfigurationFile">
                  <path>${project.basedir}/../provider/api/target/parley-api-${project.version}.jar</path>
                </configurationFile>
                <configurationFile implementation="japicmp.maven.ConfigurationFile">
                  <path>${project.basedir}/../provider/jms/target/parley-jms-${project.version}.jar</path>
                </configurationFile>
                <configurationFile implementation="japicmp.maven.ConfigurationFile">
                  <path>${project.build.directory}/parley.jar</path>
                </configurationFile>
              </newVersions>
              <parameter>
                <onlyModified>true</onlyModified>
                <ignoreMissingClasses>true</ignoreMissingClasses>
                <excludes>
                  <exclude>io.parley.api.spi</exclude>
                  <exclude>io.parley.jms</exclude>
                </excludes>
                <!-- Applications implement only the functional interfaces, which cannot gain a method and compile. -->
                <overrideCompatibilityChangeParameters>
                  <overrideCompatibilityChangeParameter>
                    <compatibilityChange>METHOD_ADDED_TO_INTERFACE</compatibilityChange>
                    <binaryCompatible>true</binaryCompatible>
                    <sourceCompatible>true</sourceCompatible>
                    <semanticVersionLevel>MINOR</semanticVersionLevel>
                  </overrideCompatibilityChangeParameter>
                </overrideCompatibilityChangeParameters>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
              </parameter>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
