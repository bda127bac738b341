package locking

import "testing"

func BenchmarkLock(b *testing.B) {
	var parent, child Quota
	b.Run("depth=1", func(b *testing.B) {
		for range b.N {
			child.Use(1)
		}
		reportLocks(b, 1)
	})
	b.Run("depth=2", func(b *testing.B) {
		for range b.N {
			child.UseWithin(&parent, 1)
		}
		reportLocks(b, 2)
	})
}

func BenchmarkContended(b *testing.B) {
	var shared Quota
	b.SetParallelism(4)
	b.RunParallel(func(turns *testing.PB) {
		for turns.Next() {
			shared.Use(1)
		}
	})
}

func reportLocks(b *testing.B, each int) {
	b.ReportMetric(float64(each*b.N)/b.Elapsed().Seconds(), "locks/s")
}
