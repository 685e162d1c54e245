<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>parley-provider</artifactId>
  <packaging>pom</packaging>

  <modules>
    <module>api</module>
    <module>engine</module>
    <module>store</module>
    <module>cluster</module>
    <module>wire</module>
    <module>sql</module>
    <module>jms</module>
    <module>broker</module>
    <module>console</module>
    <module>cli</module>
  </modules>
</project>
