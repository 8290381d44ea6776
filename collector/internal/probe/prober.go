package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"portgauge/collector/internal/report"
)

// A Check is a target that the daemon probes again and again.
type Check struct {
	Name   string
	Target Target
}

func isCheckName(name string) bool {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.-", r)
	}
	return name != "" && utf8.RuneCountInString(name) <= 64 && !strings.ContainsFunc(name, foreign)
}

// ParseChecks reads each NAME=HOST:PORT.
func ParseChecks(texts []string) ([]Check, error) {
	if len(texts) > report.MaxProbes {
		return nil, fmt.Errorf("%d probes: the limit is %d", len(texts), report.MaxProbes)
	}
	var checks []Check
	for _, text := range texts {
		name, targetText, found := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		switch {
		case !found:
			return nil, fmt.Errorf("probe %.80q: must be NAME=HOST:PORT, such as db=10.0.0.5:5432", text)
		case !isCheckName(name):
			return nil, fmt.Errorf("probe %.80q: the name must be 1 to 64 letters, digits, '_', '.' or '-'", text)
		case slices.ContainsFunc(checks, func(c Check) bool { return c.Name == name }):
			return nil, fmt.Errorf("two probes are named %s", name)
		}
		target, err := ParseTarget(targetText)
		if err != nil {
			return nil, fmt.Errorf("probe %s: %w", name, err)
		}
		checks = append(checks, Check{Name: name, Target: target})
	}
	return checks, nil
}

// A Prober probes in the background, so that a dead target never holds up a sample.
type Prober struct {
	firstRound sync.WaitGroup
	latest     atomic.Pointer[[]report.Probe]
}

// Start probes all checks at once, now and then once in each period, until ctx ends.
func Start(ctx context.Context, checks []Check, period time.Duration) *Prober {
	p := &Prober{}
	p.latest.Store(new([]report.Probe))
	if len(checks) == 0 {
		return p
	}
	p.firstRound.Go(func() { p.round(ctx, checks) })
	go func() {
		p.firstRound.Wait()
		for ticks := time.Tick(period); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				p.round(ctx, checks)
			}
		}
	}()
	return p
}

// Results gives the latest round, in the order of the checks. It waits for the first.
func (p *Prober) Results() []report.Probe {
	p.firstRound.Wait()
	return slices.Clone(*p.latest.Load())
}

func (p *Prober) round(ctx context.Context, checks []Check) {
	results := make([]report.Probe, len(checks))
	var probes sync.WaitGroup
	for i, check := range checks {
		probes.Go(func() {
			attempt := Once(ctx, check.Target, DefaultOptions())
			results[i] = report.Probe{
				Name: check.Name, Target: check.Target.String(), Result: string(attempt.Result),
				LookupNS: attempt.LookupNS, ConnectNS: attempt.ConnectNS, Address: attempt.Address,
			}
		})
	}
	probes.Wait()
	// A round that shutdown cut short would raise a false alarm in the last report.
	if ctx.Err() == nil {
		p.latest.Store(&results)
	}
}
