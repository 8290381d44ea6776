package probe

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"portgauge/collector/internal/human"
)

// Repeat makes count attempts, one at a time, and begins one at most in each
// interval. An attempt that ctx cuts short says nothing of the target, and is dropped.
func Repeat(ctx context.Context, target Target, options Options, count int, interval time.Duration) iter.Seq[Attempt] {
	return func(yield func(Attempt) bool) {
		s := session{target: target, options: options}
		defer s.close()
		for left := count - 1; ; left-- {
			due := time.After(interval)
			attempt := s.try(ctx)
			if ctx.Err() != nil || !yield(attempt) || left <= 0 {
				return
			}
			select {
			case <-due:
			case <-ctx.Done():
				return
			}
		}
	}
}

// A Series is the attempts at one target.
type Series struct {
	Version  int            `json:"version"`
	Target   string         `json:"target"`
	Method   Method         `json:"method"`
	Results  map[Result]int `json:"results"`
	Attempts []Attempt      `json:"attempts"`
}

// NewSeries has no attempts yet.
func NewSeries(target Target, method Method) *Series {
	return &Series{Version: 1, Target: target.String(), Method: method, Results: map[Result]int{}}
}

// Add counts an attempt.
func (s *Series) Add(attempt Attempt) {
	s.Attempts = append(s.Attempts, attempt)
	s.Results[attempt.Result]++
}

// Summary is for a person: how the attempts ended, and how long the open ones took.
func (s *Series) Summary() string {
	summary := fmt.Sprintf("%d of %d open", s.Results[Open], len(s.Attempts))
	for _, result := range slices.Sorted(maps.Keys(s.Results)) {
		if result != Open {
			summary += fmt.Sprintf(", %d %s", s.Results[result], result)
		}
	}
	var times []int64
	for _, attempt := range s.Attempts {
		if attempt.Result == Open {
			times = append(times, *attempt.ConnectNS)
		}
	}
	if slices.Sort(times); len(times) > 0 {
		summary += fmt.Sprintf("\nconnect: min %s, median %s, max %s", format(times[0]), format(times[(len(times)-1)/2]), format(times[len(times)-1]))
	}
	return summary
}

// Line is the attempt for a person.
func (a Attempt) Line(target Target) string {
	where := target.String()
	if a.LookupNS != nil && a.Address.IsValid() {
		where += " (" + a.Address.Addr().String() + ")"
	}
	parts := []string{where, string(a.Result)}
	if a.ConnectNS != nil {
		parts = append(parts, "connect "+format(*a.ConnectNS))
	}
	if a.LookupNS != nil {
		parts = append(parts, "lookup "+format(*a.LookupNS))
	}
	if a.Result == NoLocalPort {
		parts = append(parts, "('portgauge check' says why)")
	} else if a.Error != "" {
		parts = append(parts, "("+a.Error+")")
	}
	return strings.Join(parts, "  ")
}

func format(ns int64) string { return human.Duration(time.Duration(ns)) }
