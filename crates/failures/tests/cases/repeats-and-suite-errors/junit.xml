<testsuite name="all">
  <testcase classname="c" name="x"></testcase>
  <testcase classname="c" name="x"></testcase>
  <testcase classname="c" name="x#2"></testcase>
  <testcase classname="c" name="off" status="notrun"/>
  <error message="no database"/>
</testsuite>
