CREATE XML SCHEMA COLLECTION Returns AS N'
<schema xmlns="http://www.w3.org/2001/XMLSchema">
  <element name="return">
    <complexType>
      <attribute name="payer" type="NCName" use="required"/>
      <attribute name="income" type="unsignedInt" use="required"/>
    </complexType>
  </element>
</schema>';

CREATE MESSAGE TYPE [//tax/Return] VALIDATION = VALID_XML WITH SCHEMA COLLECTION Returns;
CREATE MESSAGE TYPE [//tax/Assessment];
CREATE CONTRACT [//tax/Filing] ([//tax/Return] SENT BY INITIATOR, [//tax/Assessment] SENT BY TARGET);

CREATE MESSAGE TYPE [//tax/WageQuery];
CREATE MESSAGE TYPE [//tax/Wages];
CREATE CONTRACT [//tax/WageCheck] ([//tax/WageQuery] SENT BY INITIATOR, [//tax/Wages] SENT BY TARGET);

CREATE QUEUE PayerQueue;
CREATE QUEUE OfficeQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK);
CREATE QUEUE RegistryQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK);

CREATE SERVICE [//tax/Payer] ON QUEUE PayerQueue;
CREATE SERVICE [//tax/Office] ON QUEUE OfficeQueue ([//tax/Filing]);
CREATE SERVICE [//tax/Registry] ON QUEUE RegistryQueue ([//tax/WageCheck]);
