<?xml version="1.0" encoding="UTF-8"?>
<!-- Starts the adapter as soon as WildFly deploys it. -->
<ironjacamar>
  <transaction-support>XATransaction</transaction-support>
  <connection-definitions>
    <connection-definition class-name="io.parley.rar.ParleyManagedConnectionFactory"
                           jndi-name="java:/parley/ConnectionFactory" pool-name="parley">
      <xa-pool>
        <max-pool-size>256</max-pool-size>
      </xa-pool>
      <!-- The embedded broker checks no login, but WildFly recovers only connections that have one. -->
      <recovery>
        <recover-credential>
          <user-name>recovery</user-name>
          <password>unused</password>
        </recover-credential>
      </recovery>
    </connection-definition>
  </connection-definitions>
  <admin-objects>
    <admin-object class-name="io.parley.rar.ParleyQueueObject" jndi-name="java:/parley/DeadLetters" pool-name="parley-dead-letters">
      <config-property name="name">ParleyDeadLetters</config-property>
    </admin-object>
  </admin-objects>
</ironjacamar>
