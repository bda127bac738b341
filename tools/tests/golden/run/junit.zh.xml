<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:22:56" time="63.038" tests="2" failures="0" errors="0" skipped="0">
    <testcase classname="demo.Rows" name="Rows.hash" time="26.707">
      <system-out>17.28 us/op</system-out>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.print" time="20.542">
      <system-out>5.675 ops/us</system-out>
    </testcase>
  </testsuite>
</testsuites>
