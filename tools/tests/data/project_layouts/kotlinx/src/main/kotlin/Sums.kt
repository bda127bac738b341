package org.example.mix

import kotlinx.benchmark.*

@State(Scope.Benchmark)
open class SumBenchmark {
    @Param("1")
    var size = 0

    @Benchmark
    fun sum() = (0..size).sum()
}
