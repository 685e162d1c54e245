@echo off
rem Runs Parley's command line. JAVA_HOME picks the JVM, and JAVA_OPTS goes to it.
setlocal
set "PARLEY_JAVA=java"
if defined JAVA_HOME set "PARLEY_JAVA=%JAVA_HOME%\bin\java"
"%PARLEY_JAVA%" %JAVA_OPTS% -jar "%~dp0..\parley.jar" %*
exit /b %ERRORLEVEL%
