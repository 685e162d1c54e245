-- Parley, on side A. This installs the schema parley in the database, and relays what is sent there.
CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '$(SHOP_URL)', USER = 'parley', PASSWORD = '$(SHOP_PASSWORD)');
