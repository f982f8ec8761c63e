<testsuites tests="3"><testsuite name="pytest"/></testsuites>
