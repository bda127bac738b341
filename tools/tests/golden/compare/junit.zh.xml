<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T16:44:49" time="8.345" tests="2" failures="0" errors="0" skipped="1">
    <testcase classname="planted.Metrics.Attempts" name="Metrics.Attempts.offer" time="4.252">
      <system-out>变快 -52.8% (-68.7% ~ -29.0%)</system-out>
    </testcase>
    <testcase classname="planted.Metrics.Garbage" name="Metrics.Garbage.encode" time="3.933">
      <skipped message="无法判定 -0.1% (-43.4% ~ +76.3%)">无法判定 -0.1% (-43.4% ~ +76.3%)
allocation: 476 B/op → 4.08 kB/op 变慢</skipped>
    </testcase>
  </testsuite>
</testsuites>
