<testsuite name="pytest">
  <testcase classname="v1.2.test_a.TestA" name="test_x"></testcase>
  <testcase classname="tests.test_gone" name="test_x"></testcase>
  <testcase classname="tests.test_c.test_Lower" name="test_x"></testcase>
  <testcase classname="" name="v1.2.test_b"><skipped/></testcase>
  <testcase time="0.000"/>
</testsuite>
