<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:25:24" time="0.541" tests="4" failures="0" errors="1" skipped="3">
    <testcase classname="benchwhy" name="command (size=0)" time="0.000">
      <error message="sh of main ended with status 1:">sh of main ended with status 1:
  A table needs at least one row.
Its log is /tmp/runs/one-sided/logs/program-1-base.log</error>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10)" time="0.183">
      <skipped message="inconclusive +10.8% (-14.8% to +44.0%)">inconclusive +10.8% (-14.8% to +44.0%)</skipped>
    </testcase>
    <testcase classname="benchwhy" name="get (size=10)" time="0.000">
      <skipped message="removed">removed</skipped>
    </testcase>
    <testcase classname="benchwhy" name="scan (size=10)" time="0.000">
      <skipped message="added">added</skipped>
    </testcase>
  </testsuite>
</testsuites>
