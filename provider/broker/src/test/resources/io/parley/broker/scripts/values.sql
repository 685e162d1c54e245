-- Case: a cast gives SQL Server's bytes
SELECT CAST('ab' AS varbinary(max)), CAST(N'ab' AS varbinary(max)), CAST(CAST('<a/>' AS xml) AS varbinary(max))
--> 0x6162|0x61006200|0xFFFE3C0061002F003E00
SELECT CAST(0x61006200 AS nvarchar(max)), CAST(0x6162 AS varchar(max)), CAST(CAST('é€' AS varchar(9)) AS varbinary(9))
--> ab|ab|0xE980
SELECT CAST(258 AS varbinary(4)), CAST(258 AS binary(2)), CAST(0xFFFFFFFF AS int), CAST(0x01 AS binary(3))
--> 0x00000102|0x0102|-1|0x010000
SELECT CAST(CAST('00112233-4455-6677-8899-aabbccddeeff' AS uniqueidentifier) AS varbinary(16))
--> 0x33221100554477668899AABBCCDDEEFF
SELECT CONVERT(varchar(9), 0xAB01, 1), CONVERT(varchar(9), 0xAB01, 2), CONVERT(varbinary(9), '0xAB01', 1)
--> 0xAB01|AB01|0xAB01
SELECT DATALENGTH('ab'), DATALENGTH(N'ab'), DATALENGTH(1), LEN('ab  ')
--> 2|4|4|2

-- Case: a variable has its type's length, and its batch's scope
DECLARE @one varchar = 'abc', @fixed char(4) = 'ab', @n int = 7.9, @d decimal(5, 2) = 1.005, @b bit = 5
IF 1 = 0 DECLARE @never int = 3
SELECT @ONE, @fixed + '.', @n, @d, @b, @never
--> a|ab  .|7|1.01|1|NULL
SET @n += 3 SET @n *= 2 PRINT @n
--> 20
GO
PRINT 'not run' PRINT @n
--> !137

-- Case: arithmetic
SELECT 7 / 2, -7 / 2, 7 % 4, 7 / 2.0, 2 + 3 * 4, 6 & 3, 6 | 1, 6 ^ 2, ~0, '1' + 2, 1 + NULL, 'a' + NULL, 5 -1
--> 3|-3|3|3.500000|14|2|7|4|-1|3|NULL|NULL|4
SELECT 2147483647 + 1
--> !8115
SELECT ABS(-2), FLOOR(1.5), CEILING(1.5), ROUND(1.25, 1), POWER(2, 10), SIGN(-4)
--> 2|1|2|1.30|1024|-1

-- Case: conditions have three values, and ignore case and trailing blanks
SELECT IIF('a' = 'A  ', 1, 0), IIF(NULL = NULL, 1, 0), IIF(NOT NULL = 1, 1, 0), IIF(2 NOT IN (1, NULL), 1, 0)
--> 1|0|0|0
SELECT IIF('a' = 'A' COLLATE Latin1_General_BIN, 1, 0), IIF(2 BETWEEN 1 AND 3 AND (1 = 2 OR 2 = 2), 1, 0)
--> 0|1
SELECT IIF('abc' LIKE 'A[a-c]_', 1, 0), IIF('a%' LIKE 'a!%' ESCAPE '!', 1, 0), IIF('ab' NOT LIKE '%[^b]', 1, 0)
--> 1|1|1
SELECT CASE 2 WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, CASE WHEN 1 = 0 THEN 1 / 0 ELSE 5 END
--> two|5
SELECT ISNULL(NULL, 'x'), COALESCE(NULL, NULL, 3), NULLIF(1, 1), TRY_CAST('x' AS int), TRY_CONVERT(int, '12')
--> x|3|NULL|NULL|12

-- Case: string functions
SELECT LEFT('hello', 2), RIGHT('hello', 2), SUBSTRING('hello', 2, 3), SUBSTRING('hello', 0, 2), RIGHT('ab', 5)
--> he|lo|ell|h|ab
SELECT REPLACE('aXbx', 'x', '-'), STUFF('abcdef', 2, 3, 'X'), CHARINDEX('L', 'hello'), PATINDEX('%l_o%', 'hello')
--> a-b-|aXef|3|3
SELECT UPPER('é'), LTRIM(RTRIM(' a ')), REPLICATE('ab', 2), REVERSE('abc'), CONCAT('a', NULL, 1), QUOTENAME('a]b')
--> É|a|abab|cba|a1|[a]]b]
SELECT CHAR(65), NCHAR(8364), ASCII('a'), STR(1.5, 5, 2), CONCAT_WS('-', 'a', NULL, 'b'), FORMATMESSAGE('%s=%03d', 'n', 7)
--> A|€|97| 1.50|a-b|n=007
SELECT HASHBYTES('MD5', 'abc'), PARSENAME('a.[b.c].d', 2)
--> 0x900150983CD24FB0D6963F7D28E17F72|b.c

-- Case: date functions
DECLARE @t datetime = '2030-01-31 23:59:58.5'
SELECT DATEADD(month, 1, @t), DATEDIFF(day, @t, '20300201'), DATEDIFF(second, @t, '2030-02-01'), DATEPART(weekday, @t)
--> 2030-02-28 23:59:58.500|1|2|5
SELECT CONVERT(varchar(30), @t, 120), CONVERT(varchar(30), @t, 126), CONVERT(varchar(8), @t, 112), CAST(@t AS varchar)
--> 2030-01-31 23:59:58|2030-01-31T23:59:58.500|20300131|Jan 31 2030 11:59PM
SELECT CAST(@t AS date), YEAR(@t), DATENAME(month, @t), @t + 1, IIF(GETUTCDATE() > '2020-01-01', 1, 0)
--> 2030-01-31|2030|January|2030-02-01 23:59:58.500|1

-- Case: xml
DECLARE @x xml = '<?xml version="1.0"?><order id="7"> <line>a &amp; b</line><line>c</line></order>'
SELECT @x
--> <order id="7"><line>a &amp; b</line><line>c</line></order>
SELECT @x.value('(/order/@id)[1]', 'int') + 1, @x.value('(//line)[1]', 'varchar(3)'), @x.value('count(//line)', 'int')
--> 8|a &|2
SELECT @x.exist('/order/none'), @x.query('/order/line[2]'), @x.value('(/none)[1]', 'int')
--> 0|<line>c</line>|NULL
SELECT @x.query('data(//line)')
--> a &amp; b c
SET @x = '<E xmlns="urn:e"><Code>5</Code></E>'
SELECT @x.value('declare namespace e="urn:e"; (/e:E/e:Code)[1]', 'int'), @x.value('(/*:E/*:Code)[1]', 'int');
WITH XMLNAMESPACES (DEFAULT 'urn:e') SELECT @x.value('(/E/Code)[1]', 'int')
--> 5|5
--> 5
SET @x = '<!DOCTYPE a [<!ENTITY e SYSTEM "file:///nothing">]><a>&e;</a>'
--> !9400

-- Case: FOR XML
DECLARE @t TABLE (id int, name varchar(9)) INSERT @t VALUES (2, 'b<'), (1, 'a'), (3, NULL)
SELECT id AS '@id', name FROM @t ORDER BY id FOR XML PATH('p'), ROOT('all')
--> <all><p id="1"><name>a</name></p><p id="2"><name>b&lt;</name></p><p id="3"/></all>
SELECT STUFF((SELECT ',' + name FROM @t ORDER BY id FOR XML PATH('')), 1, 1, '')
--> a,b&lt;
DECLARE @x xml = (SELECT 1 AS 'a/b', 2 AS 'a/c' FOR XML PATH('r'), TYPE) SELECT @x
--> <r><a><b>1</b><c>2</c></a></r>
SELECT (SELECT i.id AS 'text()' FROM @t i WHERE i.id < o.id ORDER BY i.id FOR XML PATH('')) FROM @t o WHERE id = 3
--> 12
SELECT id FROM @t WHERE id = 1 FOR XML RAW
--> <row id="1"/>
