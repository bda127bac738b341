<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:22:56" time="65.457" tests="2" failures="0" errors="2" skipped="0">
    <testcase classname="demo.Rows" name="Rows.deadlock" time="0.000">
      <error message="The fork of main deadlocked.">The fork of main deadlocked.
Its log is /tmp/runs/deadlock/logs/case-1.log</error>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.stall" time="0.000">
      <error message="The fork of main stalled: no progress in 10 s. If it is only slow, raise --deadlock-timeout.">The fork of main stalled: no progress in 10 s. If it is only slow, raise --deadlock-timeout.
Its log is /tmp/runs/deadlock/logs/case-2.log</error>
    </testcase>
  </testsuite>
</testsuites>
