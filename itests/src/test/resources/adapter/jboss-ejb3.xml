<?xml version="1.0" encoding="UTF-8"?>
<jboss xmlns="urn:jboss:jakartaee:1.0" xmlns:jee="https://jakarta.ee/xml/ns/jakartaee"
       xmlns:r="urn:resource-adapter-binding:2.0" version="4.0">
  <jee:assembly-descriptor>
    <r:resource-adapter-binding>
      <jee:ejb-name>*</jee:ejb-name>
      <r:resource-adapter-name>shop.ear#parley.rar</r:resource-adapter-name>
    </r:resource-adapter-binding>
  </jee:assembly-descriptor>
</jboss>
