package verdict

import "time"

// How long growth must have lasted to be a leak. A program that is warming up
// also opens connections in a straight line, so those get more time to level off.
const (
	shortTrend    = 6
	longTrend     = 30
	longTrendTime = 5 * time.Minute
)

// A point is the ports that programs kept at one sample.
type point struct {
	at        time.Time
	kept      int
	closeWait bool // most were in CLOSE_WAIT, which no healthy program piles up
}

// nextSample is how far the latest rise is extrapolated, in samples. The extra quarter allows for an uneven leak.
const nextSample = 1.25

// latestRise is the growth between the last two points, in ports a second, if it looks like a leak too young
// for leak to see. Such growth may stop at any time, so it is worth extrapolating only as far as ahead.
func latestRise(points []point) (rate float64, ahead time.Duration) {
	last := len(points) - 1
	if last < 1 {
		return 0, 0
	}
	rate, gap := growth(points[last-1], points[last]), points[last].at.Sub(points[last-1].at)
	switch {
	case !(rate > 0):
		return 0, 0
	case points[last-1].closeWait && points[last].closeWait && standsOut(points):
		return rate, gap * shortTrend
	case last < 2:
		return 0, 0
	}
	// One rise is a step. The one before may be smaller, since a leak seldom begins just at a sample.
	if before := growth(points[last-2], points[last-1]); before >= rate/4 && rate >= before*0.7 && standsOut(points) {
		return rate, time.Duration(float64(gap) * nextSample)
	}
	return 0, 0
}

// standsOut says whether the latest run of rises is well beyond the pool's usual ups and downs.
// The largest fall is left out, since it may be a restart of the program that leaks.
func standsOut(points []point) bool {
	var run, largest, second int
	for i := 1; i < len(points); i++ {
		if change := points[i].kept - points[i-1].kept; change > 0 {
			run += change
		} else {
			run, largest, second = 0, max(largest, -change), max(second, min(largest, -change))
		}
	}
	return run > 4*second
}

// growth is in ports a second.
func growth(from, to point) float64 {
	if !to.at.After(from.at) {
		return 0
	}
	return float64(to.kept-from.kept) / to.at.Sub(from.at).Seconds()
}

// leak is the steady growth of the latest points, in ports a second, or else 0.
// Unless suspect, it wants a long trend.
func leak(points []point, suspect bool) float64 {
	for start := 0; start <= len(points)-shortTrend; start++ {
		window := points[start:]
		long := len(window) >= longTrend || window[len(window)-1].at.Sub(window[0].at) >= longTrendTime
		if !long && !suspect {
			break
		}
		if slope, fit := fitLine(window); fit >= 0.9 && growsThroughout(window) {
			return slope
		}
	}
	return 0
}

// growsThroughout refuses a step, and growth that is dying away.
func growsThroughout(window []point) bool {
	last := len(window) - 1
	overall := growth(window[0], window[last])
	for fifth := range 5 {
		if growth(window[fifth*last/5], window[(fifth+1)*last/5]) < overall/2 {
			return false
		}
	}
	return overall > 0
}

// fitLine gives the least-squares slope, and the share of the variance that it explains.
func fitLine(window []point) (slope, fit float64) {
	var x, y, xx, xy, yy float64
	for _, p := range window {
		px, py := p.at.Sub(window[0].at).Seconds(), float64(p.kept-window[0].kept)
		x, y, xx, xy, yy = x+px, y+py, xx+px*px, xy+px*py, yy+py*py
	}
	n := float64(len(window))
	xx, xy, yy = xx-x*x/n, xy-x*y/n, yy-y*y/n
	if xx <= 0 || yy <= 0 {
		return 0, 0
	}
	return xy / xx, xy * xy / (xx * yy)
}
