<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:25:24" time="9.455" tests="3" failures="1" errors="1" skipped="1">
    <testcase classname="demo.Rows" name="Rows.hash" time="9.023">
      <failure message="无法判定，疑似变慢 15.81 us/op">无法判定，疑似变慢 15.81 us/op</failure>
    </testcase>
    <testcase classname="demo.Rows" name="Rows.print" time="0.000">
      <skipped message="未测量">未测量</skipped>
    </testcase>
    <testcase classname="benchwhy" name="compare" time="0.000">
      <error message="本次运行没有跑完，以下是已经测到的部分。">本次运行没有跑完，以下是已经测到的部分。</error>
    </testcase>
  </testsuite>
</testsuites>
