<!DOCTYPE testsuite [<!ENTITY big "expanded">]>
<testsuite>
  <testcase classname="c" name="&big;"><failure>a & b &big;</failure></testcase>
</testsuite>
