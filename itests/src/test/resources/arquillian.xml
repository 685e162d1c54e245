<?xml version="1.0" encoding="UTF-8"?>
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <!-- StockServer adds the paths and ports. A server per class leaves none running beside the other tests. -->
  <container qualifier="wildfly" default="true" mode="class">
    <configuration>
      <property name="startupTimeoutInSeconds">300</property>
      <property name="outputToConsole">false</property>
    </configuration>
  </container>
</arquillian>
