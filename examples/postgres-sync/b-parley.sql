-- Parley, on side B: call the procedure apply_item for each message, for up to four keys at a time.
CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '$(SHOP_URL)', USER = 'parley', PASSWORD = '$(SHOP_PASSWORD)');
CREATE QUEUE Items WITH ACTIVATION (PROCEDURE_NAME = Shop.[public].apply_item, MAX_QUEUE_READERS = 4, EXECUTE AS OWNER);
CREATE SERVICE Items ON QUEUE Items ([DEFAULT]);
