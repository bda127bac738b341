<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T16:44:49" time="8.345" tests="3" failures="1" errors="0" skipped="1">
    <testcase classname="planted.Metrics.Attempts" name="Metrics.Attempts.offer" time="4.252">
      <system-out>变快 -52.8% (-68.7% ~ -29.0%)</system-out>
    </testcase>
    <testcase classname="planted.Metrics.Garbage" name="Metrics.Garbage.encode" time="3.933">
      <skipped message="无法判定，至多慢 77% -0.1% (-43.4% ~ +76.3%)">无法判定，至多慢 77% -0.1% (-43.4% ~ +76.3%)
allocation: 476 B/op → 4.08 kB/op 变慢</skipped>
    </testcase>
    <testcase classname="benchwhy" name="compare" time="0.000">
      <failure message="改动没有得到完整的检查。还没有用例能排除以下各处变慢 25% 的可能：Metrics.Garbage.encode。">改动没有得到完整的检查。还没有用例能排除以下各处变慢 25% 的可能：Metrics.Garbage.encode。</failure>
    </testcase>
  </testsuite>
</testsuites>
