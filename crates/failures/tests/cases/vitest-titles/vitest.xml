<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="2" errors="0" time="0.005367706">
    <testsuite name="test/broken.test.js" timestamp="2026-12-26T06:41:50.386Z" hostname="runner" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/broken.test.js" name="test/broken.test.js" time="0">
            <failure message="Cannot find module &apos;../src/gone&apos;
Require stack:
- /home/runner/work/app/app/test/broken.test.js" type="Error">
Error: Cannot find module &apos;../src/gone&apos;
Require stack:
- /home/runner/work/app/app/test/broken.test.js
 ❯ test/broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;MODULE_NOT_FOUND&apos;, requireStack: [ &apos;/home/runner/work/app/app/test/broken.test.js&apos; ] }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/stock.test.js" timestamp="2026-12-26T06:41:50.391Z" hostname="runner" tests="5" failures="1" errors="0" skipped="0" time="0.005367706">
        <testcase classname="test/stock.test.js" name="stock &gt; when &quot;low&quot; &gt; loads" time="0.00287831">
            <failure message="no stock" type="RangeError">
RangeError: no stock
 ❯ load src/stock.js:1:55
 ❯ test/stock.test.js:4:31
            </failure>
        </testcase>
        <testcase classname="test/stock.test.js" name="stock &gt; when &quot;low&quot; &gt; holds 1 items" time="0.000193881">
        </testcase>
        <testcase classname="test/stock.test.js" name="stock &gt; when &quot;low&quot; &gt; holds 2 items" time="0.000861733">
        </testcase>
        <testcase classname="test/stock.test.js" name="stock &gt; a &gt; b" time="0.000112569">
        </testcase>
        <testcase classname="test/stock.test.js" name="alone" time="0.00006664">
        </testcase>
    </testsuite>
</testsuites>
