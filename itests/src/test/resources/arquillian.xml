<?xml version="1.0" encoding="UTF-8"?>
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <!-- SuiteContainer starts a server for each class, and leaves none running beside the other tests. -->
  <container qualifier="server" default="true" mode="class"/>
</arquillian>
