<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:25:24" time="9.455" tests="3" failures="0" errors="1" skipped="2">
    <testcase classname="demo.Rows" name="Rows.hash" time="9.023">
      <skipped message="inconclusive 15.81 us/op">inconclusive 15.81 us/op</skipped>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.print" time="0.000">
      <skipped message="not measured">not measured</skipped>
    </testcase>
    <testcase classname="benchwhy" name="compare" time="0.000">
      <error message="This run did not finish. Below is what it had measured.">This run did not finish. Below is what it had measured.</error>
    </testcase>
  </testsuite>
</testsuites>
