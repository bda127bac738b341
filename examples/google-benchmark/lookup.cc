#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <vector>

static void BM_FindLast(benchmark::State& state) {
  std::vector<int> ids(state.range(0));
  std::iota(ids.begin(), ids.end(), 0);
  for (auto _ : state) {
    benchmark::DoNotOptimize(std::find(ids.begin(), ids.end(), ids.back()));
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(BM_FindLast)->ArgName("ids")->RangeMultiplier(4)->Range(256, 16384);

BENCHMARK_MAIN();
