package destinations

import (
	"errors"
	"time"
)

// Thresholds say when a destination is in trouble.
type Thresholds struct {
	Failures       int           // recent failures, or slow handshakes, that make a warning
	FailurePercent float64       // of the recent connects, which the failures must also reach
	FailingFor     time.Duration // nearly all connects fail for this long: critical, if it worked before
	SlowFactor     float64       // a slow handshake takes this many times the usual
	SlowMargin     time.Duration // and this much longer than the usual
	Hold           time.Duration // a severity falls after it has been lower for this long
}

// DefaultThresholds leave a few refusals during a restart alone.
func DefaultThresholds() Thresholds {
	return Thresholds{
		Failures:       20,
		FailurePercent: 10,
		FailingFor:     30 * time.Second,
		SlowFactor:     5,
		SlowMargin:     50 * time.Millisecond,
		Hold:           time.Minute,
	}
}

// Validate refuses thresholds that mean nothing.
func (t Thresholds) Validate() error {
	switch {
	case t.Failures < 1:
		return errors.New("--warning-failures must be 1 or more")
	case !(t.FailurePercent >= 0 && t.FailurePercent <= 100):
		return errors.New("--warning-failures-percent must be from 0 to 100")
	case !(t.SlowFactor >= 1 && t.SlowFactor <= 1e6):
		return errors.New("--slow-handshake-factor must be from 1 to 1000000")
	case t.FailingFor < 0 || t.SlowMargin < 0 || t.Hold < 0:
		return errors.New("a threshold in time can't be negative")
	}
	return nil
}
