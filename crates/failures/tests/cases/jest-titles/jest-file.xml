<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="1" errors="1" time="0.266">
  <testsuite name="stock" errors="0" failures="1" skipped="0" timestamp="2026-12-26T06:45:58" time="0.104" tests="5">
    <testcase classname="stock when &quot;low&quot; loads" name="stock when &quot;low&quot; loads" time="0.001" file="test/stock.test.js">
      <failure>RangeError: no stock
    at load (/home/runner/work/app/app/src/stock.js:1:55)
    at Object.&lt;anonymous&gt; (/home/runner/work/app/app/test/stock.test.js:4:31)</failure>
    </testcase>
    <testcase classname="stock when &quot;low&quot; holds 1 items" name="stock when &quot;low&quot; holds 1 items" time="0.001" file="test/stock.test.js">
    </testcase>
    <testcase classname="stock when &quot;low&quot; holds 2 items" name="stock when &quot;low&quot; holds 2 items" time="0" file="test/stock.test.js">
    </testcase>
    <testcase classname="stock a &gt; b" name="stock a &gt; b" time="0.001" file="test/stock.test.js">
    </testcase>
    <testcase classname=" alone" name=" alone" time="0" file="test/stock.test.js">
    </testcase>
  </testsuite>
  <testsuite name="test/broken.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="test/broken.test.js" time="0" file="test/broken.test.js">
      <error>  ● Test suite failed to run

    Cannot find module &apos;../src/gone&apos; from &apos;test/broken.test.js&apos;

    &gt; 1 | require(&quot;../src/gone&quot;);
        | ^
      2 |

      at Resolver._throwModNotFoundError (../node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (test/broken.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="test/broken.test.js" time="0" file="test/broken.test.js">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/home/runner/work/app/app/test/broken.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;../src/gone&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;../src/gone&apos; from &apos;test/broken.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>