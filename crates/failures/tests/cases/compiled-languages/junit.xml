<testsuite name="all">
  <testcase classname="example.com/app/stock" name="TestLeft/one"><failure message="Failed">panic: no [recovered]

goroutine 9 [running]:
example.com/app/stock.TestLeft.func1(0xc0)
	/ci/app/stock/stock_test.go:4 +0x15
sort.Slice(...)
	/opt/go/src/sort/slice.go:9</failure></testcase>
  <testcase classname="app" name="tax::tests::rounds"><failure>thread 'tax::tests::rounds' panicked at core/src/tax.rs:7:5:
off by one
note: run with a backtrace</failure></testcase>
  <testcase classname="shop.PriceTest$Tax" name="adds"><failure>java.lang.IllegalStateException: no
	at org.lib.Price.of(Price.java:3)
	at app//shop.PriceTest$Tax.adds(PriceTest.java:9)</failure></testcase>
</testsuite>
