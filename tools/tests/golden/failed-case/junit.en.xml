<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:23:08" time="1.153" tests="3" failures="0" errors="1" skipped="2">
    <testcase classname="benchwhy" name="command (size=0)" time="0.000">
      <error message="sh of main ended with status 1:">sh of main ended with status 1:
  A table needs at least one row.
Its log is /tmp/runs/failed-case/logs/program-1-base.log</error>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10)" time="0.305">
      <skipped message="inconclusive +29.8% (-0.2% to +68.7%)">inconclusive +29.8% (-0.2% to +68.7%)</skipped>
    </testcase>
    <testcase classname="benchwhy" name="get (size=10)" time="0.305">
      <skipped message="inconclusive -0.0% (-23.1% to +30.0%)">inconclusive -0.0% (-23.1% to +30.0%)</skipped>
    </testcase>
  </testsuite>
</testsuites>
