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
    | CREATE LOGIN name WITH PASSWORD '=' STRING                                           # createLogin
    | ALTER LOGIN name (WITH PASSWORD '=' STRING | ENABLE | DISABLE)                       # alterLogin
    | (GRANT | REVOKE) CONTROL SERVER (TO | FROM) name                                     # permitServer
    | (GRANT | REVOKE) permission (',' permission)* securable? (TO | FROM) name (',' name)*  # permit
    | DROP (MESSAGE TYPE | CONTRACT | SERVICE | ROUTE | BROKER PRIORITY | DATABASE | TOPIC | LOGIN) name  # drop
    | DROP (QUEUE | XML SCHEMA COLLECTION) qualified                                       # dropInSchema
    | USE name                                                                             # use
    ;

owner : AUTHORIZATION name ;

permission : SEND | RECEIVE | CONTROL ;

securable : ON (((QUEUE | OBJECT) '::')? qualified | (TOPIC | SERVICE) '::' name) ;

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

routeOption : option=(SERVICE_NAME | BROKER_INSTANCE | ADDRESS | MIRROR_ADDRESS) '=' STRING | option=LIFETIME '=' NUMBER ;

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
    | ACTION | ACTIVATION | ADDRESS | BROKER | BROKER_INSTANCE | BROKER_QUEUE_DISABLED | COLLECTION | CONTRACT
    | CONTRACT_NAME | CONTROL | CONVERSATION | DISABLE | DISABLE_BROKER | EMPTY | ENABLE | ENABLE_BROKER
    | ERROR_BROKER_CONVERSATIONS | EVENT | FAN_IN | HONOR_BROKER_PRIORITY | IMMEDIATE | INITIATOR | LIFETIME
    | LOB_COMPACTION | LOCAL_SERVICE_NAME | LOGIN | MAXDOP | MAX_ATTEMPTS | MAX_QUEUE_READERS | MESSAGE
    | MIRROR_ADDRESS | MOVE | NEW_BROKER | NONE | NOTIFICATION | NO_WAIT | OBJECT | OWNER | PARK | PASSWORD
    | POISON_MESSAGE_HANDLING | PRIORITY | PRIORITY_LEVEL | PROCEDURE_NAME | QUEUE | QUEUE_ACTIVATION | REBUILD
    | RECEIVE | REMOTE_SERVICE_NAME | REORGANIZE | RETENTION | RETRY_DELAY | ROUTE | SELF | SEND | SENT | SERVER
    | SERVICE | SERVICE_NAME | STATUS | TARGET | TOPIC | TYPE | VALIDATION | VALID_XML | WELL_FORMED_XML | XML
    ;

ACTION : 'ACTION' ;
ACTIVATION : 'ACTIVATION' ;
ADD : 'ADD' ;
ADDRESS : 'ADDRESS' ;
ALTER : 'ALTER' ;
ANY : 'ANY' ;
AS : 'AS' ;
AUTHORIZATION : 'AUTHORIZATION' ;
BROKER : 'BROKER' ;
BROKER_INSTANCE : 'BROKER_INSTANCE' ;
BROKER_QUEUE_DISABLED : 'BROKER_QUEUE_DISABLED' ;
BY : 'BY' ;
COLLECTION : 'COLLECTION' ;
CONTRACT : 'CONTRACT' ;
CONTRACT_NAME : 'CONTRACT_NAME' ;
CONTROL : 'CONTROL' ;
CONVERSATION : 'CONVERSATION' ;
CREATE : 'CREATE' ;
CURRENT : 'CURRENT' ;
DATABASE : 'DATABASE' ;
DEFAULT : 'DEFAULT' ;
DISABLE : 'DISABLE' ;
DISABLE_BROKER : 'DISABLE_BROKER' ;
DROP : 'DROP' ;
EMPTY : 'EMPTY' ;
ENABLE : 'ENABLE' ;
ENABLE_BROKER : 'ENABLE_BROKER' ;
ERROR_BROKER_CONVERSATIONS : 'ERROR_BROKER_CONVERSATIONS' ;
EVENT : 'EVENT' ;
EXEC : 'EXEC' ;
EXECUTE : 'EXECUTE' ;
FAN_IN : 'FAN_IN' ;
FOR : 'FOR' ;
FROM : 'FROM' ;
GO : 'GO' ;
GRANT : 'GRANT' ;
HONOR_BROKER_PRIORITY : 'HONOR_BROKER_PRIORITY' ;
IMMEDIATE : 'IMMEDIATE' ;
INITIATOR : 'INITIATOR' ;
LIFETIME : 'LIFETIME' ;
LOB_COMPACTION : 'LOB_COMPACTION' ;
LOCAL_SERVICE_NAME : 'LOCAL_SERVICE_NAME' ;
LOGIN : 'LOGIN' ;
MAXDOP : 'MAXDOP' ;
MAX_ATTEMPTS : 'MAX_ATTEMPTS' ;
MAX_QUEUE_READERS : 'MAX_QUEUE_READERS' ;
MESSAGE : 'MESSAGE' ;
MIRROR_ADDRESS : 'MIRROR_ADDRESS' ;
MOVE : 'MOVE' ;
NEW_BROKER : 'NEW_BROKER' ;
NONE : 'NONE' ;
NOTIFICATION : 'NOTIFICATION' ;
NO_WAIT : 'NO_WAIT' ;
OBJECT : 'OBJECT' ;
OFF : 'OFF' ;
ON : 'ON' ;
OWNER : 'OWNER' ;
PARK : 'PARK' ;
PASSWORD : 'PASSWORD' ;
POISON_MESSAGE_HANDLING : 'POISON_MESSAGE_HANDLING' ;
PRIORITY : 'PRIORITY' ;
PRIORITY_LEVEL : 'PRIORITY_LEVEL' ;
PROCEDURE_NAME : 'PROCEDURE_NAME' ;
QUEUE : 'QUEUE' ;
QUEUE_ACTIVATION : 'QUEUE_ACTIVATION' ;
REBUILD : 'REBUILD' ;
RECEIVE : 'RECEIVE' ;
REMOTE_SERVICE_NAME : 'REMOTE_SERVICE_NAME' ;
REORGANIZE : 'REORGANIZE' ;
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
SERVICE_NAME : 'SERVICE_NAME' ;
SET : 'SET' ;
STATUS : 'STATUS' ;
TARGET : 'TARGET' ;
TO : 'TO' ;
TOPIC : 'TOPIC' ;
TYPE : 'TYPE' ;
USE : 'USE' ;
VALIDATION : 'VALIDATION' ;
VALID_XML : 'VALID_XML' ;
WELL_FORMED_XML : 'WELL_FORMED_XML' ;
WITH : 'WITH' ;
XML : 'XML' ;

STRING : 'N'? '\'' (~'\'' | '\'\'')* '\'' ;
NUMBER : '-'? [0-9]+ ;
BRACKETED : '[' (~']' | ']]')* ']' ;
QUOTED : '"' (~'"' | '""')* '"' ;
WORD : [\p{L}_#] [\p{L}\p{M}\p{N}_#@$]* ;

BLANK : [\p{White_Space}\uFEFF\u200B\u001A]+ -> skip ;

// Comments never get here: Preprocessor blanks them.
OTHER : . ;
