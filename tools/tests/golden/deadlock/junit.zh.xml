<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:22:56" time="65.457" tests="2" failures="0" errors="2" skipped="0">
    <testcase classname="demo.Rows" name="Rows.deadlock" time="0.000">
      <error message="main 的 fork 发生死锁。">main 的 fork 发生死锁。
日志：/tmp/runs/deadlock/logs/case-1.log</error>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.stall" time="0.000">
      <error message="main 的 fork 停滞：10 秒没有进展。如果它只是慢，请加大 --deadlock-timeout。">main 的 fork 停滞：10 秒没有进展。如果它只是慢，请加大 --deadlock-timeout。
日志：/tmp/runs/deadlock/logs/case-2.log</error>
    </testcase>
  </testsuite>
</testsuites>
