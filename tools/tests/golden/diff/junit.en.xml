<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T16:44:59" time="0.000" tests="2" failures="1" errors="0" skipped="1">
    <testcase classname="benchwhy" name="BenchmarkA" time="0.000">
      <failure message="slower +288.5% (+275.5% to +302.0%)">slower +288.5% (+275.5% to +302.0%)
allocation: 100 B/op → 200 B/op slower</failure>
    </testcase>
    <testcase classname="benchwhy" name="BenchmarkB" time="0.000">
      <skipped message="inconclusive, at most 5% slower +0.0% (-4.1% to +4.3%)">inconclusive, at most 5% slower +0.0% (-4.1% to +4.3%)
allocation: 64 B/op → 256 B/op slower</skipped>
    </testcase>
  </testsuite>
</testsuites>
