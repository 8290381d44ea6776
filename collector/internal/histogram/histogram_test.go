package histogram

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"portgauge/collector/internal/report"
)

func TestBucketsFollowTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	durations := []time.Duration{1, 2, 3, math.MaxInt64}
	for bucket := range 252 {
		durations = append(durations, Edge(bucket), Edge(bucket)+1, 1+time.Duration(random.Int64N(int64(Edge(bucket)))))
	}
	for _, d := range durations {
		// 2^(i-1) < d^4 <= 2^i
		fourth := new(big.Int).Exp(big.NewInt(int64(d)), big.NewInt(4), nil)
		if want := fourth.Sub(fourth, big.NewInt(1)).BitLen(); Bucket(d) != want {
			t.Errorf("Bucket(%d) = %d, want %d", d, Bucket(d), want)
		}
	}
	if Bucket(0) != 0 || Edge(256) != math.MaxInt64 {
		t.Errorf("Bucket(0) = %d, Edge(256) = %d", Bucket(0), Edge(256))
	}
}

func TestQuantilesAndCountsAreWithinOneBucket(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		durations := make([]time.Duration, 1+random.IntN(300))
		h := report.Histogram{Count: uint64(len(durations)), Buckets: map[int]uint64{}}
		for i := range durations {
			durations[i] = time.Duration(math.Exp2(7 + 28*random.Float64()))
			h.Buckets[Bucket(durations[i])]++
		}
		slices.Sort(durations)
		for _, q := range []float64{0, 0.5, 0.99, 1} {
			exact := durations[max(int(math.Ceil(q*float64(len(durations))))-1, 0)]
			if got := Quantile(h, q); got < exact || float64(got) > 1.19*float64(exact) {
				t.Fatalf("quantile %v = %v, exactly %v", q, got, exact)
			}
		}
		fewest, _ := slices.BinarySearch(durations, time.Second)
		most, _ := slices.BinarySearch(durations, 840*time.Millisecond)
		if got := int(Above(h, time.Second)); got < len(durations)-fewest || got > len(durations)-most {
			t.Fatalf("%d above 1 s in %v", got, durations)
		}
	}
	if got := Quantile(report.Histogram{}, 0.5); got != 0 {
		t.Errorf("the median of nothing is %v", got)
	}
}
