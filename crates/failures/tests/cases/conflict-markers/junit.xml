<testsuite name="all">
  
<<<<<<< HEAD
  <testcase classname="c" name="a"></testcase>
  
=======
  <testcase classname="c" name="b"></testcase>
  
>>>>>>> main
</testsuite>
