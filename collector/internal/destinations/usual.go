package destinations

import (
	"math"
	"time"

	"portgauge/collector/internal/histogram"
	"portgauge/collector/internal/report"
)

const (
	// lateHandshake is just under the first retransmission of a SYN.
	lateHandshake = 950 * time.Millisecond
	// learnFrom is how many handshakes it takes to say what is usual.
	learnFrom = 10
	// settledAfter is how many handshakes count equally. After them, each counts by its age.
	settledAfter = 200
	// What is usual follows faster handshakes soon, and slower ones only over hours.
	fallsOver, risesOver = 5 * time.Minute, 6 * time.Hour
	// slowBecomesUsual ends the warning about a destination that has moved further away for good.
	slowBecomesUsual = 24 * time.Hour
)

// usual is how long a destination's handshakes take when all is well.
type usual struct {
	Median    time.Duration `json:"median_ns"`            // 0 until it is known
	SlowShare float64       `json:"slow_share,omitempty"` // behind one address, some backends may always be far
	Seen      int           `json:"seen"`

	batch     report.Histogram
	learnedAt time.Time
}

func (t Thresholds) slowAbove(median time.Duration) time.Duration {
	return max(time.Duration(float64(median)*t.SlowFactor), median+t.SlowMargin)
}

// countSlow gives 0 unless clearly more of the handshakes are slow than usually are.
func (u *usual) countSlow(handshakes report.Histogram, limits Thresholds) int {
	if u.Median == 0 {
		return 0
	}
	slow := histogram.Above(handshakes, limits.slowAbove(u.Median))
	if float64(slow) < float64(handshakes.Count)*min(0.25+1.5*u.SlowShare, 0.95) {
		return 0
	}
	return int(slow)
}

// learn takes handshakes that were not slow.
func (u *usual) learn(handshakes report.Histogram, now time.Time, limits Thresholds) {
	if u.batch.Add(handshakes); u.batch.Count < learnFrom {
		return
	}
	batch, elapsed := u.batch, min(now.Sub(u.learnedAt), 10*time.Minute)
	u.batch, u.learnedAt = report.Histogram{}, now
	median := max(histogram.Quantile(batch, 0.5), 1)
	if median >= lateHandshake {
		return
	}

	weight := float64(elapsed) / float64(risesOver)
	if median < u.Median {
		weight = min(1, float64(elapsed)/float64(fallsOver))
	}
	if u.Seen < settledAfter {
		count := min(int(batch.Count), settledAfter)
		u.Seen += count
		weight = max(weight, float64(count)/float64(u.Seen))
	}
	if u.Median == 0 {
		u.Median, weight = median, 1
	}
	// A geometric mean, since handshakes range from microseconds to seconds.
	u.Median = time.Duration(math.Ceil(float64(u.Median) * math.Pow(float64(median)/float64(u.Median), weight)))
	share := float64(histogram.Above(batch, limits.slowAbove(u.Median))) / float64(batch.Count)
	u.SlowShare += (share - u.SlowShare) * weight
}
