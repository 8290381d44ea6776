// Package verdict judges a pool: where it is heading, and how bad that is.
package verdict

import (
	"errors"
	"time"
)

// Thresholds say when a pool is in trouble.
type Thresholds struct {
	WarningFastPercent  float64       // of a TCP pool's fast half, still free
	WarningUDPPercent   float64       // of a UDP pool or a program's own range, still free
	WarningNATPercent   float64       // of a NAT pool, still free
	WarningSlowSearches int           // recent ones
	CriticalPercent     float64       // of any pool, still free
	WarningWithin       time.Duration // until it is forecast to get slow
	CriticalWithin      time.Duration // until it is forecast to run out
}

// DefaultThresholds leave a steady pool at 46% alone.
func DefaultThresholds() Thresholds {
	return Thresholds{
		WarningFastPercent:  1,
		WarningUDPPercent:   25,
		WarningNATPercent:   30,
		WarningSlowSearches: 20,
		CriticalPercent:     10,
		WarningWithin:       30 * time.Minute,
		CriticalWithin:      5 * time.Minute,
	}
}

// Validate refuses thresholds that mean nothing.
func (t Thresholds) Validate() error {
	for _, percent := range []float64{t.WarningFastPercent, t.WarningUDPPercent, t.WarningNATPercent, t.CriticalPercent} {
		if !(percent >= 0 && percent <= 100) {
			return errors.New("a threshold in percent must be from 0 to 100")
		}
	}
	if t.WarningSlowSearches < 1 {
		return errors.New("the threshold for slow searches must be 1 or more")
	}
	if t.WarningWithin < 0 || t.CriticalWithin < 0 {
		return errors.New("a threshold in time can't be negative")
	}
	return nil
}
