package other;

public class OtherBenchmark {
    @org.openjdk.jmh.annotations.Benchmark
    public void idle() {
    }
}
