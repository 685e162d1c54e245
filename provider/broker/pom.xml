<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley-provider</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>parley-broker</artifactId>
  <description>The running instance: joins engine, store and wire.</description>

  <properties>
    <module.name>broker</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-content</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-cluster</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-wire</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-jms</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-engine</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kerby</groupId>
      <artifactId>kerb-simplekdc</artifactId>
      <version>2.1.2</version>
      <scope>test</scope>
    </dependency>
    <!-- For mvn test, which runs before parley-sql has its own copy. -->
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <profiles>
    <!-- See itests/fuzz. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
