-- Case: a master key is regenerated, backed up and restored with the keys under it
CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'one'
CREATE CERTIFICATE Own WITH SUBJECT = 'Own'
BACKUP MASTER KEY TO FILE = 'master.key' ENCRYPTION BY PASSWORD = 'file'
ALTER MASTER KEY REGENERATE WITH ENCRYPTION BY PASSWORD = 'two'
OPEN MASTER KEY DECRYPTION BY PASSWORD = 'one'
--> !15313
RESTORE MASTER KEY FROM FILE = 'master.key' DECRYPTION BY PASSWORD = 'wrong' ENCRYPTION BY PASSWORD = 'three'
--> !15313
RESTORE MASTER KEY FROM FILE = 'master.key' DECRYPTION BY PASSWORD = 'file' ENCRYPTION BY PASSWORD = 'three'
OPEN MASTER KEY DECRYPTION BY PASSWORD = 'three' ALTER MASTER KEY ADD ENCRYPTION BY SERVICE MASTER KEY CLOSE MASTER KEY
BACKUP CERTIFICATE Own TO FILE = 'own.cer' WITH PRIVATE KEY (FILE = 'own.key', ENCRYPTION BY PASSWORD = 'key')
DROP MASTER KEY
--> !3716

-- Case: a certificate loses its private key, and gets it back
ALTER CERTIFICATE Own REMOVE PRIVATE KEY SELECT pvt_key_encryption_type FROM sys.certificates
--> NA
ALTER CERTIFICATE Own WITH PRIVATE KEY (FILE = 'own.key', DECRYPTION BY PASSWORD = 'key')
SELECT pvt_key_encryption_type FROM sys.certificates
--> MK

-- Case: a certificate travels as a binary literal
DECLARE @sql nvarchar(max) = 'USE master CREATE CERTIFICATE Copy FROM BINARY = '
    + CONVERT(varchar(max), CERTENCODED(CERT_ID('Own')), 1)
EXEC (@sql)
SELECT there.name FROM master.sys.certificates there JOIN sys.certificates here ON here.thumbprint = there.thumbprint
--> Copy

-- Case: logins, users and roles
USE master
CREATE LOGIN Peer FROM CERTIFICATE Copy
CREATE LOGIN Clerk WITH PASSWORD = 'secret', CHECK_POLICY = OFF, DEFAULT_DATABASE = master ALTER LOGIN Clerk DISABLE
SELECT name, type_desc, is_disabled FROM sys.server_principals WHERE type <> 'R' ORDER BY name
--> Clerk|SQL_LOGIN|1
--> Peer|CERTIFICATE_MAPPED_LOGIN|0
USE parley
CREATE USER Clerk FOR LOGIN Clerk WITH DEFAULT_SCHEMA = dbo EXEC sp_addrolemember 'db_owner', 'Clerk'
SELECT permission_name, grantee_name FROM sys.database_permissions
--> CONTROL|Clerk
ALTER ROLE db_owner DROP MEMBER Clerk SELECT COUNT(*) FROM sys.database_permissions
--> 0
