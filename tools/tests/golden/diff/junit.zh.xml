<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T16:44:59" time="0.000" tests="2" failures="1" errors="0" skipped="1">
    <testcase classname="benchwhy" name="BenchmarkA" time="0.000">
      <failure message="变慢 +288.5% (+275.5% ~ +302.0%)">变慢 +288.5% (+275.5% ~ +302.0%)
allocation: 100 B/op → 200 B/op 变慢</failure>
    </testcase>
    <testcase classname="benchwhy" name="BenchmarkB" time="0.000">
      <skipped message="无法判定，至多慢 5% +0.0% (-4.1% ~ +4.3%)">无法判定，至多慢 5% +0.0% (-4.1% ~ +4.3%)
allocation: 64 B/op → 256 B/op 变慢</skipped>
    </testcase>
  </testsuite>
</testsuites>
