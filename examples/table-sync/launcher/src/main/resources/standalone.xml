<?xml version="1.0" encoding="UTF-8"?>
<!-- WildFly's standalone.xml cut down to what the example uses, so that it boots quickly. -->
<server xmlns="urn:jboss:domain:community:20.0">
  <extensions>
    <extension module="org.jboss.as.connector"/>
    <extension module="org.jboss.as.deployment-scanner"/>
    <extension module="org.jboss.as.ee"/>
    <extension module="org.jboss.as.ejb3"/>
    <extension module="org.jboss.as.jaxrs"/>
    <extension module="org.jboss.as.logging"/>
    <extension module="org.jboss.as.naming"/>
    <extension module="org.jboss.as.transactions"/>
    <extension module="org.jboss.as.weld"/>
    <extension module="org.wildfly.extension.bean-validation"/>
    <extension module="org.wildfly.extension.io"/>
    <extension module="org.wildfly.extension.messaging-activemq"/>
    <extension module="org.wildfly.extension.request-controller"/>
    <extension module="org.wildfly.extension.undertow"/>
  </extensions>
  <profile>
    <subsystem xmlns="urn:jboss:domain:logging:8.0">
      <console-handler name="CONSOLE">
        <formatter>
          <pattern-formatter pattern="%d{HH:mm:ss,SSS} %-5p [%c] (%t) %s%e%n"/>
        </formatter>
      </console-handler>
      <logger category="com.arjuna">
        <level name="WARN"/>
      </logger>
      <root-logger>
        <level name="INFO"/>
        <handlers>
          <handler name="CONSOLE"/>
        </handlers>
      </root-logger>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:bean-validation:1.0"/>
    <subsystem xmlns="urn:jboss:domain:datasources:7.2">
      <datasources>
        <datasource jndi-name="java:/jdbc/TableSync" pool-name="TableSync">
          <!--
            WRITE_DELAY=0: H2 writes every commit to its file before it returns, and never from a background thread.
            LOCK_TIMEOUT: long enough for a writer to wait its turn on a busy machine.
            DB_CLOSE_*: the database stays open for as long as the server may need it.
          -->
          <connection-url>jdbc:h2:file:${jboss.server.data.dir}/table-sync;WRITE_DELAY=0;LOCK_TIMEOUT=60000;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE</connection-url>
          <driver>h2</driver>
          <security user-name="sa" password="sa"/>
        </datasource>
        <drivers>
          <driver name="h2" module="com.h2database.h2"/>
        </drivers>
      </datasources>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:deployment-scanner:2.0">
      <deployment-scanner path="deployments" relative-to="jboss.server.base.dir" scan-interval="5000"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:ee:6.0">
      <default-bindings datasource="java:/jdbc/TableSync" jms-connection-factory="java:/parley/ConnectionFactory"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:ejb3:10.0">
      <session-bean>
        <stateless>
          <bean-instance-pool-ref pool-name="slsb-strict-max-pool"/>
        </stateless>
        <singleton default-access-timeout="5000"/>
      </session-bean>
      <!-- Parley delivers to every message-driven bean. -->
      <mdb>
        <resource-adapter-ref resource-adapter-name="parley.rar"/>
        <bean-instance-pool-ref pool-name="mdb-strict-max-pool"/>
      </mdb>
      <pools>
        <bean-instance-pools>
          <strict-max-pool name="slsb-strict-max-pool" derive-size="from-worker-pools"/>
          <strict-max-pool name="mdb-strict-max-pool" derive-size="from-cpu-count"/>
        </bean-instance-pools>
      </pools>
      <timer-service thread-pool-name="default" default-data-store="timers">
        <data-stores>
          <file-data-store name="timers" path="timer-service-data" relative-to="jboss.server.data.dir"/>
        </data-stores>
      </timer-service>
      <thread-pools>
        <thread-pool name="default">
          <max-threads count="2"/>
        </thread-pool>
      </thread-pools>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:io:4.0" default-worker="default">
      <worker name="default"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:jaxrs:5.0"/>
    <subsystem xmlns="urn:jboss:domain:jca:6.0">
      <archive-validation enabled="true" fail-on-error="true" fail-on-warn="false"/>
      <bean-validation enabled="true"/>
      <default-workmanager>
        <short-running-threads>
          <core-threads count="50"/>
          <queue-length count="50"/>
          <max-threads count="50"/>
          <keepalive-time time="10" unit="seconds"/>
        </short-running-threads>
        <long-running-threads>
          <core-threads count="50"/>
          <queue-length count="50"/>
          <max-threads count="50"/>
          <keepalive-time time="10" unit="seconds"/>
        </long-running-threads>
      </default-workmanager>
      <cached-connection-manager/>
    </subsystem>
    <!-- Empty, this gives applications the JMS API and an injectable JMSContext. It starts no Artemis broker. -->
    <subsystem xmlns="urn:jboss:domain:messaging-activemq:17.0"/>
    <subsystem xmlns="urn:jboss:domain:naming:2.0"/>
    <subsystem xmlns="urn:jboss:domain:request-controller:1.0"/>
    <subsystem xmlns="urn:jboss:domain:resource-adapters:7.1">
      <resource-adapters>
        <resource-adapter id="parley.rar">
          <archive>parley.rar</archive>
          <transaction-support>XATransaction</transaction-support>
          <connection-definitions>
            <connection-definition class-name="io.parley.rar.ParleyManagedConnectionFactory"
                                   jndi-name="java:/parley/ConnectionFactory" pool-name="parley" tracking="false">
              <recovery>
                <recover-credential user-name="(adapter)" password="unused"/>
              </recovery>
            </connection-definition>
          </connection-definitions>
        </resource-adapter>
      </resource-adapters>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:transactions:6.0">
      <core-environment node-identifier="${jboss.tx.node.id}">
        <process-id>
          <uuid/>
        </process-id>
      </core-environment>
      <recovery-environment socket-binding="txn-recovery-environment" status-socket-binding="txn-status-manager"/>
      <object-store path="tx-object-store" relative-to="jboss.server.data.dir"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:undertow:community:14.0">
      <byte-buffer-pool name="default"/>
      <buffer-cache name="default"/>
      <server name="default-server">
        <http-listener name="default" socket-binding="http" max-post-size="16777216"/>
        <host name="default-host"/>
      </server>
      <servlet-container name="default"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:weld:5.0"/>
  </profile>
  <interfaces>
    <interface name="loopback">
      <inet-address value="127.0.0.1"/>
    </interface>
  </interfaces>
  <socket-binding-group name="standard-sockets" default-interface="loopback">
    <socket-binding name="http" port="${jboss.http.port}"/>
    <!-- The transactions subsystem must name these two, but opens neither. -->
    <socket-binding name="txn-recovery-environment" port="0"/>
    <socket-binding name="txn-status-manager" port="0"/>
  </socket-binding-group>
</server>
