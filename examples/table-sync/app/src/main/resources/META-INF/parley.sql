-- Parley applies this file when the application is deployed. Both servers get the same one.

CREATE MESSAGE TYPE [//table-sync/Row] VALIDATION = WELL_FORMED_XML;
CREATE MESSAGE TYPE [//table-sync/Receipt] VALIDATION = WELL_FORMED_XML;

CREATE CONTRACT [//table-sync/Copy] (
    [//table-sync/Row] SENT BY INITIATOR,
    [//table-sync/Receipt] SENT BY TARGET
);

-- PARK backs off when a message keeps failing; the default would disable the queue.
CREATE QUEUE SourceQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK);
CREATE QUEUE TargetQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK);

CREATE SERVICE [//table-sync/Source] ON QUEUE SourceQueue;
CREATE SERVICE [//table-sync/Target] ON QUEUE TargetQueue ([//table-sync/Copy]);

-- The system property is TCP://host:port on A and LOCAL on B. Receipts need no route.
CREATE ROUTE ToTarget WITH SERVICE_NAME = '//table-sync/Target', ADDRESS = '$(targetAddress)';
