<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T16:44:49" time="8.345" tests="3" failures="1" errors="0" skipped="1">
    <testcase classname="planted.Metrics.Attempts" name="Metrics.Attempts.offer" time="4.252">
      <system-out>faster -52.8% (-68.7% to -29.0%)</system-out>
    </testcase>
    <testcase classname="planted.Metrics.Garbage" name="Metrics.Garbage.encode" time="3.933">
      <skipped message="inconclusive, at most 77% slower -0.1% (-43.4% to +76.3%)">inconclusive, at most 77% slower -0.1% (-43.4% to +76.3%)
allocation: 476 B/op → 4.08 kB/op slower</skipped>
    </testcase>
    <testcase classname="benchwhy" name="compare" time="0.000">
      <failure message="The change was not fully examined. No case rules out a slowdown of 25% in Metrics.Garbage.encode.">The change was not fully examined. No case rules out a slowdown of 25% in Metrics.Garbage.encode.</failure>
    </testcase>
  </testsuite>
</testsuites>
