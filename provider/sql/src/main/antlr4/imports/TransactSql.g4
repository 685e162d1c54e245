// The T-SQL around the broker's statements. No decision needs more than a few tokens, so parsing takes linear time.
parser grammar TransactSql;

command
    : statement  # definition
    | conversation  # conversing
    | operation  # operating
    | select  # query
    | DECLARE declaration (',' declaration)*  # declare
    | DECLARE VARIABLE AS? TABLE '(' tableElement (',' tableElement)* ')'  # declareTable
    | (DECLARE identifier WORD* | SET VARIABLE '=') CURSOR WORD* FOR select (FOR READ ONLY)?  # declareCursor
    | verb=(OPEN | CLOSE | DEALLOCATE) cursor  # useCursor
    | FETCH (direction=(NEXT | PRIOR | FIRST | LAST)? FROM)? cursor (INTO VARIABLE (',' VARIABLE)*)?  # fetch
    | SET VARIABLE assign expression  # setVariable
    | SET (TRANSACTION ISOLATION LEVEL (READ | WORD) (READ | WORD)? | WORD (',' WORD)* (WORD | TIME)? (onOff | '-'? operand)?)  # setOption
    | INSERT INTO? VARIABLE columnList? (VALUES valueRow (',' valueRow)* | select)  # insert
    | UPDATE VARIABLE SET change (',' change)* (WHERE condition)?  # update
    | DELETE top? FROM? VARIABLE (WHERE condition)?  # delete
    | IF condition command (';'* ELSE command)?  # if
    | WHILE condition command  # while
    | BEGIN TRY body END TRY ';'* BEGIN CATCH body END CATCH  # try
    | BEGIN body END  # block
    | (BREAK | CONTINUE | RETURN operand?)  # jump
    | BEGIN (TRAN | TRANSACTION) label?  # begin
    | COMMIT ((TRAN | TRANSACTION) label? | WORK)?  # commit
    | ROLLBACK ((TRAN | TRANSACTION) label? | WORK)?  # rollback
    | SAVE (TRAN | TRANSACTION) label  # save
    | PRINT expression  # print
    | RAISERROR '(' expression ',' expression (',' expression)+ ')' (WITH (WORD | LOG) (',' (WORD | LOG))*)?  # raiserror
    | THROW (operand ',' operand ',' operand)?  # throw
    | WAITFOR (DELAY | TIME) operand  # waitFor
    | (EXEC | EXECUTE) '(' expression ')'  # executeText
    | (EXEC | EXECUTE) (VARIABLE '=')? qualified (argument (',' argument)*)?  # executeProcedure
    | UNSUPPORTED  # unsupported
    ;

body : (command | ';')* ;
declaration : VARIABLE AS? (CURSOR | dataType ('=' expression)?) ;
parameters : (parameter (',' parameter)*)? EOF ;
parameter : declaration (OUTPUT | OUT)? ;
argument : (VARIABLE '=')? (operand | identifier) (OUTPUT | OUT)? ;
dataType : identifier ('(' (NUMBER (',' NUMBER)? | WORD) ')')? ;
tableElement : identifier dataType columnOption* | PRIMARY KEY WORD? columnList ;
columnOption
    : NOT? NULL | (PRIMARY KEY | UNIQUE) WORD? | IDENTITY ('(' NUMBER ',' NUMBER ')')? | DEFAULT expression | COLLATE name
    ;
columnList : '(' identifier (',' identifier)* ')' ;
valueRow : '(' expression (',' expression)* ')' ;
change : identifier '=' expression ;
cursor : identifier | VARIABLE ;
label : identifier | VARIABLE ;
assign : '=' | '+=' | '-=' | '*=' | '/=' | '%=' ;

select
    : (WITH prelude (',' prelude)*)? selectCore (combiner selectCore)*
        (orderBy (OFFSET offset=expression (ROW | ROWS) (FETCH (NEXT | FIRST) count=expression (ROW | ROWS) ONLY)?)?)?
        forXml? (OPTION fileSpec)?
    ;
prelude : XMLNAMESPACES '(' namespace (',' namespace)* ')' | identifier columnList? AS '(' select ')' ;
namespace : STRING AS identifier | DEFAULT STRING ;
combiner : UNION ALL? | EXCEPT | INTERSECT ;
selectCore
    : SELECT (ALL | DISTINCT)? top? selectItem (',' selectItem)* (INTO qualified)? (FROM source join*)?
        (WHERE where=condition)? (GROUP BY expression (',' expression)*)? (HAVING having=condition)?
    ;
top : TOP (NUMBER | '(' expression ')') ;
selectItem : (identifier '.')? star='*' | VARIABLE assign expression | alias '=' expression | expression (AS? alias)? ;
alias : identifier | STRING ;
source
    : ((VARIABLE '.')? qualified valueRow? | VARIABLE | '(' select ')') (AS? identifier columnList?)? (WITH fileSpec)?
    ;
join
    : (',' | CROSS JOIN) source
    | (INNER | (LEFT | RIGHT | FULL) OUTER?)? JOIN source ON condition
    | (CROSS | OUTER) APPLY source
    ;
orderBy : ORDER BY orderItem (',' orderItem)* ;
orderItem : expression (ASC | DESC)? ;
forXml : FOR XML style=WORD ('(' STRING ')')? (',' xmlOption)* ;
xmlOption : TYPE | ROOT ('(' STRING ')')? | ELEMENTS | BINARY WORD ;

// A condition in parentheses is an expression here, and its type tells it from a value.
condition
    : EXISTS '(' select ')'  # exists
    | expression test?  # predicate
    | NOT condition  # not
    | condition op=AND condition  # logical
    | condition op=OR condition  # logical
    ;
test
    : op=('=' | '<>' | '!=' | '<' | '>' | '<=' | '>=' | '!<' | '!>') expression
    | op=IS NOT? NULL
    | NOT? op=IN '(' (select | expression (',' expression)*) ')'
    | NOT? op=LIKE expression (ESCAPE expression)?
    | NOT? op=BETWEEN expression AND expression
    ;

expression
    : operand  # value
    | (CAST | TRY_CAST) '(' expression AS dataType ')'  # cast
    | (CONVERT | TRY_CONVERT) '(' dataType ',' expression (',' expression)? ')'  # convert
    | CASE subject=expression? (WHEN condition THEN results+=expression)+ (ELSE otherwise=expression)? END  # case
    | (identifier | LEFT | RIGHT) '(' (star='*' | DISTINCT? condition (',' condition)*)? ')'
        (WITHIN GROUP '(' orderBy ')' | OVER '(' (PARTITION BY expression (',' expression)*)? orderBy? ')')?  # function
    | identifier ('.' identifier)*  # column
    | '(' select ')'  # subquery
    | '(' condition ')'  # parenthesis
    | expression '.' identifier '(' (expression (',' expression)*)? ')'  # method
    | expression COLLATE name  # collate
    | op=('-' | '+' | '~') expression  # unary
    | expression op=('*' | '/' | '%') expression  # binary
    | expression op=('+' | '-' | '&' | '|' | '^') expression  # binary
    ;
operand : VARIABLE | STRING | NUMBER | DECIMAL | HEX | NULL ;
