<?xml version="1.0" encoding="UTF-8"?>
<!-- An application that depends on the adapter sees Parley's classes, and keeps its own Netty and other libraries. -->
<jboss-deployment-structure xmlns="urn:jboss:deployment-structure:1.2">
  <deployment>
    <exports>
      <include path="io/parley/**"/>
      <exclude path="**"/>
    </exports>
  </deployment>
</jboss-deployment-structure>
