<testsuite name="all">
  <testcase classname="c" name="async"><failure>Error: a
    at async load (file:///C:/build%20agent/app/src/a.js?v=1:3:1)
    at async Promise.all (index 0)
    at async C:\build agent\app\src\b.js:9:2
    at x (/ci/app/node_modules/dep/src/a.js:1:1)</failure></testcase>
  <testcase classname="c" name="colour"><failure>&#27;[31mTypeError&#x1B;[0m: #x1B[1mb#x1B[0m
 ❯ Module.load src/a.js:2:1</failure></testcase>
  <testcase classname="c" name="babel"><failure>SyntaxError: /ci/app/src/b.js: Unexpected token (5:4)
    at parse (/ci/app/node_modules/@babel/parser/lib/index.js:1:1)</failure></testcase>
  <testcase classname="c" name="line"><failure>/ci/app/json/decoder.py:8: KeyError: 'a'</failure></testcase>
  <testcase classname="c" name="stdlib"><failure>Traceback (most recent call last):
  File "/ci/app/json/decoder.py", line 2, in f
  File "/usr/lib/python3.12/json/decoder.py", line 9, in g
  File "/ci/app/.venv/lib/python3.12/site-packages/dep.py", line 9, in h
socket.timeout: late</failure></testcase>
  <testcase classname="c" name="prose"><failure message="expected: 3"></failure></testcase>
</testsuite>
