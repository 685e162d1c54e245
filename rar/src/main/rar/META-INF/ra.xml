<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
           version="2.1" metadata-complete="true">
  <display-name>Parley</display-name>
  <vendor-name>Parley</vendor-name>
  <eis-type>Jakarta Messaging provider</eis-type>
  <resourceadapter-version>0.1</resourceadapter-version>
  <resourceadapter>
    <resourceadapter-class>io.parley.rar.ParleyResourceAdapter</resourceadapter-class>
    <config-property>
      <description>The broker's directory. Default: system property parley.dataDir, or parley in the server's data directory.</description>
      <config-property-name>dataDir</config-property-name>
      <config-property-type>java.lang.String</config-property-type>
    </config-property>
    <config-property>
      <description>HOST:PORT for links from other instances. Default: system property parley.endpoint, or off.</description>
      <config-property-name>endpoint</config-property-name>
      <config-property-type>java.lang.String</config-property-type>
    </config-property>
    <config-property>
      <description>Further options of a provider URL, joined by ampersands. Default: system property parley.options.</description>
      <config-property-name>options</config-property-name>
      <config-property-type>java.lang.String</config-property-type>
    </config-property>
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>io.parley.rar.ParleyManagedConnectionFactory</managedconnectionfactory-class>
        <config-property>
          <description>The database that connections work in.</description>
          <config-property-name>database</config-property-name>
          <config-property-type>java.lang.String</config-property-type>
        </config-property>
        <connectionfactory-interface>jakarta.jms.ConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.parley.rar.ContainerConnectionFactory</connectionfactory-impl-class>
        <connection-interface>jakarta.jms.Connection</connection-interface>
        <connection-impl-class>io.parley.jms.ParleyConnection</connection-impl-class>
      </connection-definition>
      <transaction-support>XATransaction</transaction-support>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>
    <inbound-resourceadapter>
      <messageadapter>
        <messagelistener>
          <messagelistener-type>jakarta.jms.MessageListener</messagelistener-type>
          <activationspec>
            <activationspec-class>io.parley.rar.ParleyActivationSpec</activationspec-class>
          </activationspec>
        </messagelistener>
      </messageadapter>
    </inbound-resourceadapter>
    <adminobject>
      <adminobject-interface>jakarta.jms.Queue</adminobject-interface>
      <adminobject-class>io.parley.rar.ParleyQueueObject</adminobject-class>
      <config-property>
        <description>A queue name, or service:NAME with its options.</description>
        <config-property-name>name</config-property-name>
        <config-property-type>java.lang.String</config-property-type>
      </config-property>
    </adminobject>
  </resourceadapter>
</connector>
