<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/home/runner/work/app/app/test/broken.test.mjs" time="0.071922" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<testsuite name="till &amp;quot;one&amp;quot;" time="0.001766" disabled="0" errors="0" tests="1" failures="1" skipped="1" hostname="runner">
		<testsuite name="drawer" time="0.001287" disabled="0" errors="0" tests="2" failures="2" skipped="1" hostname="runner">
			<testcase name="opens" time="0.000698" classname="test" failure="stuckfast">
				<failure type="testCodeFailure" message="stuckfast">
Error [ERR_TEST_FAILURE]: stuck
fast
    at async Promise.all (index 0)
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError [Error]: stuck
  fast
      at TestContext.&lt;anonymous> (file:///home/runner/work/app/app/test/till.test.mjs:4:46)
      at async Test.run (node:internal/test_runner/test:797:9)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
				</failure>
			</testcase>
			<testcase name="counts" time="0.000150" classname="test" failure="not yet">
				<skipped type="todo" message="true"/>
				<failure type="testCodeFailure" message="not yet">
Error [ERR_TEST_FAILURE]: not yet
    at async Promise.all (index 0)
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: not yet
      at TestContext.&lt;anonymous> (file:///home/runner/work/app/app/test/till.test.mjs:5:48)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
}
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<testcase name="rings" time="0.000119" classname="test"/>
	<!-- tests 4 -->
	<!-- suites 2 -->
	<!-- pass 1 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 1 -->
	<!-- duration_ms 165.091357 -->
</testsuites>
