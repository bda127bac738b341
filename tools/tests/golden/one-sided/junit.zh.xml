<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:25:24" time="0.541" tests="4" failures="1" errors="1" skipped="2">
    <testcase classname="benchwhy" name="command (size=0)" time="0.000">
      <error message="sh of main ended with status 1:">sh of main ended with status 1:
  A table needs at least one row.
Its log is /tmp/runs/one-sided/logs/program-1-base.log</error>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10)" time="0.183">
      <failure message="无法判定，疑似变慢 +10.8% (+10.0% ~ +11.6%)">无法判定，疑似变慢 +10.8% (+10.0% ~ +11.6%)</failure>
    </testcase>
    <testcase classname="benchwhy" name="get (size=10)" time="0.000">
      <skipped message="已删除">已删除</skipped>
    </testcase>
    <testcase classname="benchwhy" name="scan (size=10)" time="0.000">
      <skipped message="新增">新增</skipped>
    </testcase>
  </testsuite>
</testsuites>
