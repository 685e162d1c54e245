-- Case: definitions
CREATE MESSAGE TYPE [//shop/Order] VALIDATION = WELL_FORMED_XML
CREATE CONTRACT Ordering ([//shop/Order] SENT BY INITIATOR, [DEFAULT] SENT BY ANY)
CREATE QUEUE ShopQueue CREATE QUEUE BuyerQueue
CREATE SERVICE Shop ON QUEUE ShopQueue (Ordering, [DEFAULT]) CREATE SERVICE Buyer ON QUEUE BuyerQueue
SELECT COUNT(*) FROM ShopQueue
--> 0

-- Case: request, reply and end
DECLARE @h uniqueidentifier, @t uniqueidentifier, @type sysname, @body xml
BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Shop', 'CURRENT DATABASE' ON CONTRACT Ordering
    WITH ENCRYPTION = OFF, LIFETIME = 600;
SEND ON CONVERSATION @h MESSAGE TYPE [//shop/Order]('<order>1</order>')
SELECT status, priority, message_sequence_number, service_name, service_contract_name, message_type_name, validation,
    CAST(message_body AS xml) FROM dbo.ShopQueue WITH (NOLOCK)
--> 1|5|0|Shop|Ordering|//shop/Order|X |<order>1</order>
SELECT is_initiator, state, far_service, send_sequence, dialog_timer FROM sys.conversation_endpoints ORDER BY 1
--> 0|CO|Buyer|0|1900-01-01 00:00:00.000
--> 1|CO|Shop|1|1900-01-01 00:00:00.000
BEGIN TRAN
;WAITFOR (RECEIVE TOP (1) @t = conversation_handle, @type = message_type_name, @body = message_body FROM ShopQueue), TIMEOUT 9000
SELECT @@ROWCOUNT, @type, @body.value('(/order)[1]', 'int'), (SELECT COUNT(*) FROM ShopQueue)
--> 1|//shop/Order|1|0
IF 1 = 1 BEGIN SEND ON CONVERSATION @t (N'thanks') END CONVERSATION @t END
COMMIT;
RECEIVE message_type_name, CAST(message_body AS nvarchar(max)) FROM BuyerQueue
--> DEFAULT|thanks
--> http://schemas.microsoft.com/SQL/ServiceBroker/EndDialog|NULL
SEND ON CONVERSATION @h
--> !8429
END CONVERSATION (@h)
SELECT state_desc FROM sys.conversation_endpoints
--> CLOSED
WAITFOR (RECEIVE * FROM ShopQueue), TIMEOUT 1 PRINT @@ROWCOUNT
--> 0

-- Case: groups, RECEIVE INTO, timers and errors
DECLARE @a uniqueidentifier, @b uniqueidentifier, @g uniqueidentifier = NEWID(), @got uniqueidentifier
DECLARE @in TABLE (handle uniqueidentifier, body varchar(max))
BEGIN DIALOG CONVERSATION @a FROM SERVICE Buyer TO SERVICE 'Shop' WITH RELATED_CONVERSATION_GROUP = @g
BEGIN DIALOG CONVERSATION @b FROM SERVICE Buyer TO SERVICE 'Shop'
MOVE CONVERSATION @b TO @g
SELECT COUNT(*) FROM sys.conversation_endpoints WHERE conversation_group_id = @g
--> 2
SEND ON CONVERSATION (@a, @b) ('both');
SEND ON CONVERSATION @a ('one')
BEGIN TRAN
GET CONVERSATION GROUP @got FROM ShopQueue;
RECEIVE conversation_handle, message_body FROM ShopQueue INTO @in WHERE conversation_group_id = @got
SELECT body FROM @in
--> both
--> one
SELECT TOP 1 @got = handle FROM @in
END CONVERSATION @got WITH ERROR = 7 DESCRIPTION = 'Sold out'
COMMIT;
RECEIVE CAST(message_body AS xml).value('(//*:Description)[1]', 'nvarchar(99)') FROM BuyerQueue WHERE conversation_handle = @a
--> Sold out
BEGIN CONVERSATION TIMER (@b) TIMEOUT = 1
WAITFOR (RECEIVE message_type_name FROM BuyerQueue), TIMEOUT 30000
--> http://schemas.microsoft.com/SQL/ServiceBroker/DialogTimer

-- Case: a receive whose values do not fit loses nothing
DECLARE @n int;
RECEIVE @n = CAST(message_body AS varchar(9)) FROM ShopQueue
--> !245
GO
DECLARE @t TABLE (body varchar(1))
BEGIN TRY BEGIN TRAN; RECEIVE CAST(message_body AS varchar(9)) FROM ShopQueue INTO @t END TRY BEGIN CATCH COMMIT END CATCH
--> !3930
GO
SELECT CAST(message_body AS varchar(9)) FROM ShopQueue
--> both

-- Case: the usual way to clean up
DECLARE @h uniqueidentifier
DECLARE all_dialogs CURSOR FOR SELECT conversation_handle FROM sys.conversation_endpoints
OPEN all_dialogs FETCH NEXT FROM all_dialogs INTO @h
WHILE @@FETCH_STATUS = 0 BEGIN END CONVERSATION @h WITH CLEANUP FETCH NEXT FROM all_dialogs INTO @h END
SELECT (SELECT COUNT(*) FROM sys.conversation_endpoints), (SELECT COUNT(*) FROM sys.conversation_groups)
--> 0|0

-- Case: a message without a route waits, with its reason
DECLARE @h uniqueidentifier
BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'shop' WITH ENCRYPTION = OFF;
SEND ON CONVERSATION @h (0x01)
SELECT to_service_name, from_service_name, message_body, is_end_of_dialog,
    IIF(transmission_status LIKE '%''Shop''%' AND transmission_status = GET_TRANSMISSION_STATUS(@h), 1, 0)
FROM sys.transmission_queue
--> shop|Buyer|0x01|0|1
ALTER DATABASE CURRENT SET TRANSMISSION QUOTA (MAX_MESSAGES = 1);
SEND ON CONVERSATION @h (0x02)
--> !60005
ALTER DATABASE CURRENT SET TRANSMISSION QUOTA (MAX_MESSAGES = NONE);
SEND ON CONVERSATION @h (0x02) SELECT COUNT(*) FROM sys.transmission_queue
--> 2
END CONVERSATION @h WITH CLEANUP

-- Case: mistakes have Service Broker's numbers
DECLARE @h uniqueidentifier, @name sysname = 'Nobody';
SEND ON CONVERSATION @h END CONVERSATION '00000000-0000-0000-0000-000000000001'
BEGIN DIALOG @h FROM SERVICE @name TO SERVICE 'Shop'
--> !8418
--> !8426
--> !8423
GO
DECLARE @h uniqueidentifier; RECEIVE @h = conversation_handle, status FROM ShopQueue
--> !8447

-- Case: a queue's quota refuses, and drops nothing
CREATE QUEUE Small WITH QUOTA (MAX_MESSAGES = 2);
SEND TO QUEUE Small WITH KEY = 'k' ('1') SEND TO QUEUE Small WITH KEY = 'k' ('2') SEND TO QUEUE Small ('3')
--> !60005
SELECT messages, max_messages FROM sys.dm_broker_queue_stats WHERE name = 'Small';
--> 2|2
RECEIVE TOP (1) [key], CAST(message_body AS varchar) FROM Small
--> k|1
SEND TO QUEUE Small ('3') SELECT CAST(message_body AS varchar) FROM Small ORDER BY queuing_order
--> 2
--> 3

-- Case: a full target keeps a dialog's messages at the sender until it has room
ALTER QUEUE ShopQueue WITH QUOTA (MAX_MESSAGES = 1)
DECLARE @h uniqueidentifier BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Shop';
SEND ON CONVERSATION @h ('1') SEND ON CONVERSATION @h ('2')
SELECT IIF(transmission_status LIKE '%quota%', 1, 0) FROM sys.transmission_queue
--> 1
WAITFOR (RECEIVE CAST(message_body AS varchar) FROM ShopQueue), TIMEOUT 30000
WAITFOR (RECEIVE CAST(message_body AS varchar) FROM ShopQueue), TIMEOUT 30000
--> 1
--> 2
ALTER QUEUE ShopQueue WITH QUOTA (MAX_MESSAGES = NONE)

-- Case: a parked group is listed, and mended
CREATE QUEUE Fragile WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1);
SEND TO QUEUE Fragile WITH KEY = 'k' ('bad') SEND TO QUEUE Fragile WITH KEY = 'k' ('good')
DECLARE @g uniqueidentifier
BEGIN TRAN; RECEIVE TOP (1) @g = conversation_group_id FROM Fragile ROLLBACK
SELECT queue_name, group_key, is_parked FROM sys.failing_groups WHERE conversation_group_id = @g
--> Fragile|k|1
ALTER CONVERSATION GROUP @g SKIP;
RECEIVE CAST(message_body AS varchar) FROM Fragile
--> good

-- Case: a topic feeds a service
CREATE TOPIC News CREATE SUBSCRIPTION ToShop ON TOPIC News TO SERVICE 'Shop';
SEND TO TOPIC News (N'extra')
SELECT name, topic_name, service_name FROM sys.subscriptions
--> ToShop|News|Shop
WAITFOR (RECEIVE CAST(message_body AS nvarchar(9)) FROM ShopQueue), TIMEOUT 30000
--> extra
