<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="4" failures="6" skipped="0" tests="12" time="1.296" timestamp="2026-12-26T06:36:14.104822+00:00" hostname="runner"><testcase classname="" name="tests.test_bad" file="tests/test_bad.py" time="0.000"><error message="collection failure">../../../v/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
../../../v/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/opt/python/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
../../../v/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_bad.py:1: in &lt;module&gt;
    import bad
E     File "/home/runner/work/app/app/pkg/api/src/bad.py", line 1
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error><error message="collection failure">../../../v/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
../../../v/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/opt/python/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
../../../v/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_bad.py:1: in &lt;module&gt;
    import bad
E     File "/home/runner/work/app/app/pkg/api/src/bad.py", line 1
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error></testcase><testcase classname="" name="tests.test_missing" file="tests/test_missing.py" time="0.000"><error message="collection failure">ImportError while importing test module '/home/runner/work/app/app/pkg/api/tests/test_missing.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/opt/python/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_missing.py:1: in &lt;module&gt;
    import missing
E   ModuleNotFoundError: No module named 'missing'</error><error message="collection failure">ImportError while importing test module '/home/runner/work/app/app/pkg/api/tests/test_missing.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/opt/python/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_missing.py:1: in &lt;module&gt;
    import missing
E   ModuleNotFoundError: No module named 'missing'</error></testcase><testcase classname="src.rate" name="rate.half" file="src/rate.py" line="12" time="0.020"><failure message="013 &#10;014     &gt;&gt;&gt; half(None)&#10;UNEXPECTED EXCEPTION: TypeError(&quot;unsupported operand type(s) for /: 'NoneType' and 'int'&quot;)&#10;Traceback (most recent call last):&#10;  File &quot;/opt/python/3.11.7/lib/python3.11/doctest.py&quot;, line 1353, in __run&#10;    exec(compile(example.source, filename, &quot;single&quot;,&#10;  File &quot;&lt;doctest rate.half[0]&gt;&quot;, line 1, in &lt;module&gt;&#10;  File &quot;/home/runner/work/app/app/pkg/api/src/rate.py&quot;, line 17, in half&#10;    return n / 2&#10;           ~~^~~&#10;[+2 more lines; full report in element text]">013 
014     &gt;&gt;&gt; half(None)
UNEXPECTED EXCEPTION: TypeError("unsupported operand type(s) for /: 'NoneType' and 'int'")
Traceback (most recent call last):
  File "/opt/python/3.11.7/lib/python3.11/doctest.py", line 1353, in __run
    exec(compile(example.source, filename, "single",
  File "&lt;doctest rate.half[0]&gt;", line 1, in &lt;module&gt;
  File "/home/runner/work/app/app/pkg/api/src/rate.py", line 17, in half
    return n / 2
           ~~^~~
TypeError: unsupported operand type(s) for /: 'NoneType' and 'int'
/home/runner/work/app/app/pkg/api/src/rate.py:14: UnexpectedException</failure></testcase><testcase classname="src.rate" name="rate.rate" file="src/rate.py" line="1" time="0.002"><failure message="002 &#10;003     &gt;&gt;&gt; rate({&quot;a&quot;: 1}, &quot;a&quot;)&#10;Expected:&#10;    2&#10;Got:&#10;    1&#10;&#10;/home/runner/work/app/app/pkg/api/src/rate.py:3: DocTestFailure">002 
003     &gt;&gt;&gt; rate({"a": 1}, "a")
Expected:
    2
Got:
    1

/home/runner/work/app/app/pkg/api/src/rate.py:3: DocTestFailure</failure></testcase><testcase classname="tests.test_guide.txt" name="test_guide.txt" file="tests/test_guide.txt" line="0" time="0.001"><failure message="001 &gt;&gt;&gt; 1 + 1&#10;Expected:&#10;    3&#10;Got:&#10;    2&#10;&#10;/home/runner/work/app/app/pkg/api/tests/test_guide.txt:1: DocTestFailure">001 &gt;&gt;&gt; 1 + 1
Expected:
    3
Got:
    2

/home/runner/work/app/app/pkg/api/tests/test_guide.txt:1: DocTestFailure</failure></testcase><testcase classname="tests.test_rate.TestRate" name="test_shared" file="tests/base.py" line="1" time="0.000" /><testcase classname="tests.test_rate.TestRate.TestInner" name="test_chain[1.5-a]" file="tests/test_rate.py" line="7" time="0.000"><failure message="ValueError: no rate&#10;for 1.5-a">table = {}, key = '1.5-a'

    def rate(table, key):
        """
        &gt;&gt;&gt; rate({"a": 1}, "a")
        2
        """
        try:
&gt;           return table[key]
                   ^^^^^^^^^^
E           KeyError: '1.5-a'

src/rate.py:7: KeyError

The above exception was the direct cause of the following exception:

self = &lt;test_rate.TestRate.TestInner object at 0x7fd1175c7d50&gt;, key = '1.5-a'

    @pytest.mark.parametrize("key", ["1.5-a"])
    def test_chain(self, key):
&gt;       rate({}, key)

tests/test_rate.py:10: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

table = {}, key = '1.5-a'

    def rate(table, key):
        """
        &gt;&gt;&gt; rate({"a": 1}, "a")
        2
        """
        try:
            return table[key]
        except KeyError as error:
&gt;           raise ValueError(f"no rate\nfor {key}") from error
E           ValueError: no rate
E           for 1.5-a

src/rate.py:9: ValueError</failure></testcase><testcase classname="tests.test_rate" name="test_group" file="tests/test_rate.py" line="12" time="0.000"><failure message="TypeError(&quot;unsupported operand type(s) for /: 'NoneType' and 'int'&quot;) [single exception in ExceptionGroup]">+ Exception Group Traceback (most recent call last):
  |   File "/home/runner/work/app/app/pkg/api/tests/test_rate.py", line 14, in test_group
  |     both()
  |   File "/home/runner/work/app/app/pkg/api/src/rate.py", line 26, in both
  |     raise ExceptionGroup("many", errors)
  | ExceptionGroup: many (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/home/runner/work/app/app/pkg/api/src/rate.py", line 23, in both
    |     half(None)
    |   File "/home/runner/work/app/app/pkg/api/src/rate.py", line 17, in half
    |     return n / 2
    |            ~~^~~
    | TypeError: unsupported operand type(s) for /: 'NoneType' and 'int'
    +------------------------------------</failure></testcase><testcase classname="tests.test_rate" name="test_assert" file="tests/test_rate.py" line="16" time="0.031"><failure message="assert [1] == [2]&#10;  &#10;  At index 0 diff: 1 != 2&#10;  Use -v to get more diff">def test_assert():
&gt;       assert [1] == [2]
E       assert [1] == [2]
E         
E         At index 0 diff: 1 != 2
E         Use -v to get more diff

tests/test_rate.py:18: AssertionError</failure></testcase><testcase classname="tests.test_rate" name="test_retry" file="tests/test_rate.py" line="23" time="0.001" /><testcase classname="tests.test_rate" name="test_retry" file="tests/test_rate.py" line="23" time="0.001" /><testcase classname="tests.test_rate" name="test_retry" file="tests/test_rate.py" line="23" time="0.000" /></testsuite></testsuites>