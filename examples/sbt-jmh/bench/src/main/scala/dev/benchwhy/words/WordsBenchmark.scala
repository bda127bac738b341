package dev.benchwhy.words

import java.util.concurrent.TimeUnit

import org.openjdk.jmh.annotations._

@State(Scope.Thread)
@BenchmarkMode(Array(Mode.AverageTime))
@OutputTimeUnit(TimeUnit.MICROSECONDS)
class WordsBenchmark {
  private val words = Vector.tabulate(1000)(number => "w" * (1 + number * 7919 % 31))

  @Benchmark
  def longest(): String = Words.longest(words)

  @Benchmark
  def letters(): Int = Words.letters(words)
}
