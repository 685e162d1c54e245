// Service Broker's definition statements. A statement ends where the next begins, so semicolons are optional.
grammar BrokerSql;

options { caseInsensitive = true; }

script : (statement | ';' | GO)* EOF ;

statement
    : CREATE MESSAGE TYPE name owner? validation?                                          # createMessageType
    | ALTER MESSAGE TYPE name validation                                                   # alterMessageType
    | CREATE XML SCHEMA COLLECTION qualified AS STRING                                     # createSchemas
    | ALTER XML SCHEMA COLLECTION qualified ADD STRING                                     # alterSchemas
    | CREATE CONTRACT name owner? '(' usage (',' usage)* ')'                               # createContract
    | CREATE QUEUE qualified queueOptions? (ON name)?                                      # createQueue
    | ALTER QUEUE qualified (queueOptions | storage)                                       # alterQueue
    | CREATE SERVICE name owner? ON QUEUE qualified ('(' contracts+=name (',' contracts+=name)* ')')?  # createService
    | ALTER SERVICE name (ON QUEUE qualified)? ('(' contractChange (',' contractChange)* ')')?  # alterService
    | CREATE ROUTE name owner? routeOptions                                                # createRoute
    | ALTER ROUTE name routeOptions                                                        # alterRoute
    | CREATE BROKER PRIORITY name FOR CONVERSATION (SET '(' (priorityOption ','?)* ')')?   # createPriority
    | ALTER BROKER PRIORITY name FOR CONVERSATION SET '(' (priorityOption ','?)+ ')'       # alterPriority
    | CREATE DATABASE name                                                                 # createDatabase
    | ALTER DATABASE (CURRENT | name) SET databaseOption (WITH (ROLLBACK IMMEDIATE | NO_WAIT))?  # alterDatabase
    | CREATE EVENT NOTIFICATION name ON QUEUE qualified (WITH FAN_IN)? FOR queueEvent (',' queueEvent)*
        TO SERVICE STRING ',' STRING                                                       # createNotification
    | DROP EVENT NOTIFICATION name (',' name)* ON QUEUE qualified                          # dropNotification
    | CREATE TOPIC name                                                                    # createTopic
    | CREATE SUBSCRIPTION name ON TOPIC topic=name TO SERVICE service=STRING (',' broker=STRING)?
        (FROM SERVICE from=name)? (ON CONTRACT contract=name)? (WHERE selector=STRING)?    # createSubscription
    | DROP SUBSCRIPTION name ON TOPIC name                                                 # dropSubscription
    | CREATE ENDPOINT name owner? endpointState? listener brokerOptions                    # createEndpoint
    | ALTER ENDPOINT name owner? endpointState? listener? brokerOptions?                   # alterEndpoint
    | CREATE REMOTE SERVICE BINDING name owner? TO SERVICE STRING bindingOptions           # createBinding
    | ALTER REMOTE SERVICE BINDING name bindingOptions                                     # alterBinding
    | CREATE MASTER KEY (ENCRYPTION BY PASSWORD '=' STRING)?                               # createMasterKey
    | OPEN MASTER KEY DECRYPTION BY PASSWORD '=' STRING                                    # openMasterKey
    | DROP MASTER KEY                                                                      # dropMasterKey
    | CREATE CERTIFICATE name owner? (certificateSource | newCertificate) activeForDialog?  # createCertificate
    | ALTER CERTIFICATE name WITH activeForDialog                                          # alterCertificate
    | BACKUP CERTIFICATE name TO FILE '=' STRING (WITH privateKey)?                        # backupCertificate
    | ALTER AUTHORIZATION ON (SERVICE | CERTIFICATE) '::' name TO name                     # alterOwner
    | CREATE USER name ((FOR | FROM) (LOGIN | CERTIFICATE) name | WITHOUT LOGIN)?          # createUser
    | CREATE LOGIN name (WITH PASSWORD '=' STRING | FROM (CERTIFICATE name | WINDOWS))     # createLogin
    | ALTER LOGIN name (WITH PASSWORD '=' STRING | ENABLE | DISABLE)                       # alterLogin
    | (GRANT | REVOKE) CONTROL SERVER (TO | FROM) name                                     # permitServer
    | (GRANT | REVOKE) permission (',' permission)* securable? (TO | FROM) name (',' name)*  # permit
    | DROP (MESSAGE TYPE | CONTRACT | SERVICE | ROUTE | BROKER PRIORITY | DATABASE | TOPIC | LOGIN | USER
        | CERTIFICATE | ENDPOINT | REMOTE SERVICE BINDING) name                            # drop
    | DROP (QUEUE | XML SCHEMA COLLECTION) qualified                                       # dropInSchema
    | USE name                                                                             # use
    ;

owner : AUTHORIZATION name ;

permission : SEND | RECEIVE | CONTROL | CONNECT ;

securable : ON (((QUEUE | OBJECT) '::')? qualified | (TOPIC | SERVICE | ENDPOINT) '::' name) ;

endpointState : STATE '=' (STARTED | STOPPED | DISABLED) ;

listener : AS TCP '(' listenerOption (','? listenerOption)* ')' ;

listenerOption
    : LISTENER_PORT '=' (NUMBER | NONE)
    | LISTENER_IP '=' (ALL | '(' (NUMBER '.' NUMBER '.' NUMBER '.' NUMBER | STRING) ')')
    ;

brokerOptions : FOR SERVICE_BROKER ('(' (brokerOption ','?)* ')')? ;

brokerOption
    : AUTHENTICATION '=' (windows certificate? | certificate windows?)
    | ENCRYPTION '=' (DISABLED | (SUPPORTED | REQUIRED) (ALGORITHM (AES RC4? | RC4 AES?))?)
    | MESSAGE_FORWARDING '=' (ENABLED | DISABLED)
    | MESSAGE_FORWARD_SIZE '=' NUMBER
    ;

windows : WINDOWS (NTLM | KERBEROS | NEGOTIATE)? ;

certificate : CERTIFICATE name ;

bindingOptions : WITH bindingOption (','? bindingOption)* ;

bindingOption : USER '=' name | ANONYMOUS '=' onOff ;

certificateSource : FROM material (WITH (FORMAT '=' STRING ','?)? privateKey?)? ;

newCertificate : (ENCRYPTION BY PASSWORD '=' STRING)? WITH certificateOption (',' certificateOption)* ;

certificateOption : (SUBJECT | START_DATE | EXPIRY_DATE) '=' STRING ;

privateKey : PRIVATE KEY '(' keyOption (',' keyOption)* ')' ;

keyOption : material | (ENCRYPTION | DECRYPTION) BY PASSWORD '=' STRING ;

material : FILE '=' STRING | BINARY '=' HEX ;

activeForDialog : ACTIVE FOR BEGIN_DIALOG '=' onOff ;

validation : VALIDATION '=' (NONE | EMPTY | WELL_FORMED_XML | VALID_XML WITH SCHEMA COLLECTION qualified) ;

usage : name SENT BY side=(INITIATOR | TARGET | ANY) ;

queueOptions : WITH queueOption (','? queueOption)* ;

queueOption
    : STATUS '=' onOff
    | RETENTION '=' onOff
    | POISON_MESSAGE_HANDLING '(' poisonOption (',' poisonOption)* ')'
    | ACTIVATION '(' (DROP | activationOption (',' activationOption)*) ')'
    ;

activationOption
    : STATUS '=' onOff
    | PROCEDURE_NAME '=' qualified
    | MAX_QUEUE_READERS '=' NUMBER
    | (EXECUTE | EXEC) AS (SELF | OWNER | STRING)
    ;

queueEvent : QUEUE_ACTIVATION | BROKER_QUEUE_DISABLED ;

poisonOption : STATUS '=' onOff | ACTION '=' (PARK | DISABLE) | MAX_ATTEMPTS '=' NUMBER | RETRY_DELAY '=' NUMBER ;

storage
    : REBUILD (WITH '(' MAXDOP '=' NUMBER ')')?
    | REORGANIZE (WITH '(' LOB_COMPACTION '=' onOff ')')?
    | MOVE TO name
    ;

contractChange : (ADD | DROP) CONTRACT name ;

routeOptions : WITH routeOption (','? routeOption)* ;

routeOption
    : option=(SERVICE_NAME | BROKER_INSTANCE | ADDRESS | MIRROR_ADDRESS) '=' STRING
    | option=LIFETIME '=' NUMBER
    | option=KEEP_CONNECTED '=' onOff
    ;

priorityOption
    : option=(CONTRACT_NAME | LOCAL_SERVICE_NAME) '=' (ANY | name)
    | option=REMOTE_SERVICE_NAME '=' (ANY | STRING)
    | option=PRIORITY_LEVEL '=' (DEFAULT | NUMBER)
    ;

databaseOption : ENABLE_BROKER | DISABLE_BROKER | NEW_BROKER | ERROR_BROKER_CONVERSATIONS | HONOR_BROKER_PRIORITY onOff ;

onOff : ON | OFF ;

qualified : name ('.' name?)* ;

// Only T-SQL's reserved words need brackets.
name
    : WORD | BRACKETED | QUOTED
    | ACTION | ACTIVATION | ACTIVE | ADDRESS | AES | ALGORITHM | ALL | ANONYMOUS | AUTHENTICATION | BACKUP
    | BEGIN_DIALOG | BINARY | BINDING | BROKER | BROKER_INSTANCE | BROKER_QUEUE_DISABLED | CERTIFICATE | COLLECTION
    | CONNECT | CONTRACT | CONTRACT_NAME | CONTROL | CONVERSATION | DECRYPTION | DISABLE | DISABLED | DISABLE_BROKER
    | EMPTY | ENABLE | ENABLED | ENABLE_BROKER | ENCRYPTION | ENDPOINT | ERROR_BROKER_CONVERSATIONS | EVENT
    | EXPIRY_DATE | FAN_IN | FILE | FORMAT | HONOR_BROKER_PRIORITY | IMMEDIATE | INITIATOR | KEEP_CONNECTED
    | KERBEROS | KEY | LIFETIME | LISTENER_IP | LISTENER_PORT | LOB_COMPACTION | LOCAL_SERVICE_NAME | LOGIN | MASTER
    | MAXDOP | MAX_ATTEMPTS | MAX_QUEUE_READERS | MESSAGE | MESSAGE_FORWARDING | MESSAGE_FORWARD_SIZE
    | MIRROR_ADDRESS | MOVE | NEGOTIATE | NEW_BROKER | NONE | NOTIFICATION | NO_WAIT | NTLM | OBJECT | OPEN | OWNER
    | PARK | PASSWORD | POISON_MESSAGE_HANDLING | PRIORITY | PRIORITY_LEVEL | PRIVATE | PROCEDURE_NAME | QUEUE
    | QUEUE_ACTIVATION | RC4 | REBUILD | RECEIVE | REMOTE | REMOTE_SERVICE_NAME | REORGANIZE | REQUIRED | RETENTION
    | RETRY_DELAY | ROUTE | SELF | SEND | SENT | SERVER | SERVICE | SERVICE_BROKER | SERVICE_NAME | STARTED
    | START_DATE | STATE | STATUS | STOPPED | SUBJECT | SUBSCRIPTION | SUPPORTED | TARGET | TCP | TOPIC | TYPE
    | USER | VALIDATION | VALID_XML | WELL_FORMED_XML | WINDOWS | WITHOUT | XML
    ;

ACTION : 'ACTION' ;
ACTIVATION : 'ACTIVATION' ;
ACTIVE : 'ACTIVE' ;
ADD : 'ADD' ;
ADDRESS : 'ADDRESS' ;
AES : 'AES' ;
ALGORITHM : 'ALGORITHM' ;
ALL : 'ALL' ;
ALTER : 'ALTER' ;
ANONYMOUS : 'ANONYMOUS' ;
ANY : 'ANY' ;
AS : 'AS' ;
AUTHENTICATION : 'AUTHENTICATION' ;
AUTHORIZATION : 'AUTHORIZATION' ;
BACKUP : 'BACKUP' ;
BEGIN_DIALOG : 'BEGIN_DIALOG' ;
BINARY : 'BINARY' ;
BINDING : 'BINDING' ;
BROKER : 'BROKER' ;
BROKER_INSTANCE : 'BROKER_INSTANCE' ;
BROKER_QUEUE_DISABLED : 'BROKER_QUEUE_DISABLED' ;
BY : 'BY' ;
CERTIFICATE : 'CERTIFICATE' ;
COLLECTION : 'COLLECTION' ;
CONNECT : 'CONNECT' ;
CONTRACT : 'CONTRACT' ;
CONTRACT_NAME : 'CONTRACT_NAME' ;
CONTROL : 'CONTROL' ;
CONVERSATION : 'CONVERSATION' ;
CREATE : 'CREATE' ;
CURRENT : 'CURRENT' ;
DATABASE : 'DATABASE' ;
DECRYPTION : 'DECRYPTION' ;
DEFAULT : 'DEFAULT' ;
DISABLE : 'DISABLE' ;
DISABLED : 'DISABLED' ;
DISABLE_BROKER : 'DISABLE_BROKER' ;
DROP : 'DROP' ;
EMPTY : 'EMPTY' ;
ENABLE : 'ENABLE' ;
ENABLED : 'ENABLED' ;
ENABLE_BROKER : 'ENABLE_BROKER' ;
ENCRYPTION : 'ENCRYPTION' ;
ENDPOINT : 'ENDPOINT' ;
ERROR_BROKER_CONVERSATIONS : 'ERROR_BROKER_CONVERSATIONS' ;
EVENT : 'EVENT' ;
EXEC : 'EXEC' ;
EXECUTE : 'EXECUTE' ;
EXPIRY_DATE : 'EXPIRY_DATE' ;
FAN_IN : 'FAN_IN' ;
FILE : 'FILE' ;
FOR : 'FOR' ;
FORMAT : 'FORMAT' ;
FROM : 'FROM' ;
GO : 'GO' ;
GRANT : 'GRANT' ;
HONOR_BROKER_PRIORITY : 'HONOR_BROKER_PRIORITY' ;
IMMEDIATE : 'IMMEDIATE' ;
INITIATOR : 'INITIATOR' ;
KEEP_CONNECTED : 'KEEP_CONNECTED' ;
KERBEROS : 'KERBEROS' ;
KEY : 'KEY' ;
LIFETIME : 'LIFETIME' ;
LISTENER_IP : 'LISTENER_IP' ;
LISTENER_PORT : 'LISTENER_PORT' ;
LOB_COMPACTION : 'LOB_COMPACTION' ;
LOCAL_SERVICE_NAME : 'LOCAL_SERVICE_NAME' ;
LOGIN : 'LOGIN' ;
MASTER : 'MASTER' ;
MAXDOP : 'MAXDOP' ;
MAX_ATTEMPTS : 'MAX_ATTEMPTS' ;
MAX_QUEUE_READERS : 'MAX_QUEUE_READERS' ;
MESSAGE : 'MESSAGE' ;
MESSAGE_FORWARDING : 'MESSAGE_FORWARDING' ;
MESSAGE_FORWARD_SIZE : 'MESSAGE_FORWARD_SIZE' ;
MIRROR_ADDRESS : 'MIRROR_ADDRESS' ;
MOVE : 'MOVE' ;
NEGOTIATE : 'NEGOTIATE' ;
NEW_BROKER : 'NEW_BROKER' ;
NONE : 'NONE' ;
NOTIFICATION : 'NOTIFICATION' ;
NO_WAIT : 'NO_WAIT' ;
NTLM : 'NTLM' ;
OBJECT : 'OBJECT' ;
OFF : 'OFF' ;
ON : 'ON' ;
OPEN : 'OPEN' ;
OWNER : 'OWNER' ;
PARK : 'PARK' ;
PASSWORD : 'PASSWORD' ;
POISON_MESSAGE_HANDLING : 'POISON_MESSAGE_HANDLING' ;
PRIORITY : 'PRIORITY' ;
PRIORITY_LEVEL : 'PRIORITY_LEVEL' ;
PRIVATE : 'PRIVATE' ;
PROCEDURE_NAME : 'PROCEDURE_NAME' ;
QUEUE : 'QUEUE' ;
QUEUE_ACTIVATION : 'QUEUE_ACTIVATION' ;
RC4 : 'RC4' ;
REBUILD : 'REBUILD' ;
RECEIVE : 'RECEIVE' ;
REMOTE : 'REMOTE' ;
REMOTE_SERVICE_NAME : 'REMOTE_SERVICE_NAME' ;
REORGANIZE : 'REORGANIZE' ;
REQUIRED : 'REQUIRED' ;
RETENTION : 'RETENTION' ;
RETRY_DELAY : 'RETRY_DELAY' ;
REVOKE : 'REVOKE' ;
ROLLBACK : 'ROLLBACK' ;
ROUTE : 'ROUTE' ;
SCHEMA : 'SCHEMA' ;
SELF : 'SELF' ;
SEND : 'SEND' ;
SENT : 'SENT' ;
SERVER : 'SERVER' ;
SERVICE : 'SERVICE' ;
SERVICE_BROKER : 'SERVICE_BROKER' ;
SERVICE_NAME : 'SERVICE_NAME' ;
SET : 'SET' ;
STARTED : 'STARTED' ;
START_DATE : 'START_DATE' ;
STATE : 'STATE' ;
STATUS : 'STATUS' ;
STOPPED : 'STOPPED' ;
SUBJECT : 'SUBJECT' ;
SUBSCRIPTION : 'SUBSCRIPTION' ;
SUPPORTED : 'SUPPORTED' ;
TARGET : 'TARGET' ;
TCP : 'TCP' ;
TO : 'TO' ;
TOPIC : 'TOPIC' ;
TYPE : 'TYPE' ;
USE : 'USE' ;
USER : 'USER' ;
VALIDATION : 'VALIDATION' ;
VALID_XML : 'VALID_XML' ;
WELL_FORMED_XML : 'WELL_FORMED_XML' ;
WHERE : 'WHERE' ;
WINDOWS : 'WINDOWS' ;
WITH : 'WITH' ;
WITHOUT : 'WITHOUT' ;
XML : 'XML' ;

STRING : 'N'? '\'' (~'\'' | '\'\'')* '\'' ;
HEX : '0X' [0-9A-F]+ ;
NUMBER : '-'? [0-9]+ ;
BRACKETED : '[' (~']' | ']]')* ']' ;
QUOTED : '"' (~'"' | '""')* '"' ;
WORD : [\p{L}_#] [\p{L}\p{M}\p{N}_#@$]* ;

BLANK : [\p{White_Space}\uFEFF\u200B\u001A]+ -> skip ;

// Comments never get here: Preprocessor blanks them.
OTHER : . ;
