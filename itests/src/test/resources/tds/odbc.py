"""Talks with the service Echo through ODBC. The argument is the port.

pyodbc asks for the limits of the types when it connects. With no answer it cuts long values and fractions of a second.
"""
import datetime
import os
import sys

import pyodbc

UNICODE = "Gr\u00fc\u00dfe, \u4e16\u754c \U0001F600" * 500
XML = '<order id="7">\u00e9</order>'
LARGE = b"\0" + os.urandom((10 << 20) - 1)

connection = pyodbc.connect(driver="FreeTDS", server="127.0.0.1", port=sys.argv[1], uid="app", pwd="example")
cursor = connection.cursor()
handle = cursor.execute("DECLARE @h uniqueidentifier; BEGIN DIALOG @h FROM SERVICE Caller TO SERVICE 'Echo'; SELECT @h").fetchval()
connection.commit()

cursor.execute("SEND ON CONVERSATION ? (?)", handle, "rolled back")
connection.rollback()
bodies = [(UNICODE, "nvarchar(max)"), (XML, "xml"), (LARGE, "varbinary(max)")]
for body, kind in bodies:
    cursor.execute("SEND ON CONVERSATION ? (CAST(? AS %s))" % kind, handle, body)
connection.commit()
for body, kind in bodies:
    cursor.execute("WAITFOR (RECEIVE TOP (1) CAST(message_body AS %s) FROM Replies), TIMEOUT 60000" % kind)
    assert cursor.fetchval() == body, kind
    connection.commit()

instant = datetime.datetime(2020, 1, 2, 3, 4, 5, 678901)
assert cursor.execute("SELECT ?", instant).fetchval() == instant

connection.timeout = 1
cursor = connection.cursor()
try:
    cursor.execute("WAITFOR (RECEIVE * FROM Replies)").fetchall()
    sys.exit("The wait was not cancelled.")
except pyodbc.OperationalError as failure:
    assert failure.args[0] == "HYT00", failure
assert cursor.execute("SELECT @@TRANCOUNT").fetchval() == 1
print("done")
