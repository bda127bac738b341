<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:23:08" time="1.153" tests="3" failures="1" errors="1" skipped="0">
    <testcase classname="benchwhy" name="command (size=0)" time="0.000">
      <error message="sh of main ended with status 1:">sh of main ended with status 1:
  A table needs at least one row.
Its log is /tmp/runs/failed-case/logs/program-1-base.log</error>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10)" time="0.305">
      <failure message="无法判定，疑似变慢 +29.8% (+28.5% ~ +31.1%)">无法判定，疑似变慢 +29.8% (+28.5% ~ +31.1%)</failure>
    </testcase>
    <testcase classname="benchwhy" name="get (size=10)" time="0.305">
      <system-out>无变化 +0.0% (-0.3% ~ +0.2%)</system-out>
    </testcase>
  </testsuite>
</testsuites>
