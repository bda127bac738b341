<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:25:24" time="9.455" tests="3" failures="1" errors="1" skipped="1">
    <testcase classname="demo.Rows" name="Rows.hash" time="9.023">
      <failure message="inconclusive, suspected 15.81 us/op">inconclusive, suspected 15.81 us/op</failure>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.print" time="0.000">
      <skipped message="not measured">not measured</skipped>
    </testcase>
    <testcase classname="benchwhy" name="compare" time="0.000">
      <error message="This run did not finish. Below is what it had measured.">This run did not finish. Below is what it had measured.</error>
    </testcase>
  </testsuite>
</testsuites>
