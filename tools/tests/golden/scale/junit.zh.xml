<testsuites>
  <testsuite name="benchwhy" timestamp="2026-12-29T19:23:07" time="2.303" tests="5" failures="1" errors="0" skipped="0">
    <testcase classname="benchwhy" name="put (size=10)" time="0.209">
      <system-out>+0.3% (-22.8% ~ +30.4%)</system-out>
    </testcase>
    <testcase classname="benchwhy" name="put (size=100)" time="0.203">
      <system-out>+898.7% (+668.2% ~ +1,198%)</system-out>
    </testcase>
    <testcase classname="benchwhy" name="put (size=1000)" time="0.237">
      <system-out>+9,870% (+7,570% ~ +12,862%)</system-out>
    </testcase>
    <testcase classname="benchwhy" name="put (size=10000)" time="0.317">
      <system-out>+100,495% (+77,281% ~ +130,674%)</system-out>
    </testcase>
    <testcase classname="benchwhy" name="put ~ size" time="0.000">
      <failure message="put 随 size 增长得更快了：指数从 1.00 变为 2.00。">put 随 size 增长得更快了：指数从 1.00 变为 2.00。</failure>
    </testcase>
  </testsuite>
</testsuites>
