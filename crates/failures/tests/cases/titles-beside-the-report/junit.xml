<testsuite name="all">
  <testcase classname="cart adds" name="cart adds"><failure>Error: no
    at b/cart.test.js:2:3</failure></testcase>
</testsuite>
