<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:23:08" time="1.153" tests="3" failures="0" errors="1" skipped="2">
    <testcase classname="benchwhy" name="command (size=0)" time="0.000">
      <error message="main 的 sh 以退出码 1 结束：">main 的 sh 以退出码 1 结束：
  A table needs at least one row.
日志：/tmp/runs/failed-case/logs/program-1-base.log</error>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10)" time="0.305">
      <skipped message="无法判定 +29.8% (-0.2% ~ +68.7%)">无法判定 +29.8% (-0.2% ~ +68.7%)</skipped>
    </testcase>
    <testcase classname="benchwhy" name="get (size=10)" time="0.305">
      <skipped message="无法判定 -0.0% (-23.1% ~ +30.0%)">无法判定 -0.0% (-23.1% ~ +30.0%)</skipped>
    </testcase>
  </testsuite>
</testsuites>
