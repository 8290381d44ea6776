package findings

import (
	"math"
	"net/netip"
	"time"

	"portgauge/collector/internal/human"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/sockets"
	"portgauge/collector/internal/verdict"
)

// Outcomes are what the hooks saw of a pool's recent connects.
type Outcomes struct {
	Attempted, NoPort int
	Unanswered        int // timed out, or answered only after a second
}

// A Trouble is a pool that isn't ok.
type Trouble struct {
	Pool     *pools.Pool
	Verdict  verdict.Verdict
	Outcomes Outcomes
}

// A cause has a finding's code, and the name of its wording.
type cause struct{ code, wording string }

var (
	causes = map[pools.Hold]cause{
		pools.Reserved:    {"bound-ports", "reserved"},
		pools.Listening:   {"bound-ports", "listening"},
		pools.IdleBound:   {"bound-ports", "idle-bound"},
		pools.BoundFirst:  {"bound-ports", "bound-first"},
		pools.Established: {"many-connections", "established"},
		pools.TimeWait:    {"time-wait-churn", "time-wait"},
		pools.CloseWait:   {"close-wait-leak", "close-wait"},
		pools.FinWait2:    {"many-connections", "fin-wait"},
		pools.SynSent:     {"many-connections", "syn-sent"},
		pools.Other:       {"many-connections", "established"},
	}
	udpCause     = cause{"udp-ports", "udp"}
	drainedCause = cause{"many-connections", "drained"}
)

func (t Trouble) cause(hold pools.Hold) cause {
	switch {
	case t.Pool.Protocol == sockets.UDP && hold != pools.Reserved:
		return udpCause
	case t.Outcomes.NoPort > 0 && t.Pool.Reusable > t.Pool.Size/2:
		// Even reused, TIME_WAIT allows one range a second.
		return causes[pools.TimeWait]
	case t.Outcomes.NoPort > 0 && t.Pool.Free > t.Pool.Size*3/4:
		return drainedCause
	}
	return causes[hold]
}

// OfPool opens the one case that a pool in trouble gets.
func (p Place) OfPool(t Trouble) Case {
	pool, hold := t.Pool, t.Pool.MainHold()
	why := t.cause(hold)
	c := Case{
		Key:        pool.ID(p.Name),
		ByConnects: why == causes[pools.TimeWait] || why == drainedCause || pool.Kept() < (pool.Size-pool.Free)/2,
		Explain:    func(culprits []owners.Owner) report.Finding { return p.explainPool(t, hold, why, culprits) },
	}
	if why == causes[pools.Reserved] {
		return c
	}
	c.Holds = pool.Blamer()
	if pool.Protocol == sockets.TCP && why != causes[pools.Listening] && why != causes[pools.IdleBound] {
		c.Called = func(source netip.Addr, destination netip.AddrPort, bindsFirst bool) bool {
			switch {
			case why == causes[pools.BoundFirst]:
				return bindsFirst
			case pool.Kind == pools.Bind:
				return source == pool.Source || pool.Source.IsUnspecified()
			}
			return source == pool.Source && destination == pool.Destination
		}
	}
	return c
}

func (p Place) explainPool(t Trouble, hold pools.Hold, why cause, culprits []owners.Owner) report.Finding {
	pool := t.Pool
	finding, f := p.begin(why.code, t.Verdict.Severity, culprits)
	finding.Pool, finding.Evidence = new(pool.ID(p.Name)), t.evidence()
	finding.Subject, finding.SubjectName, finding.FailedConnects = *finding.Pool, poolName(pool.Key), t.Outcomes.NoPort
	switch why {
	case drainedCause:
		finding.MeasuredBy = append(finding.MeasuredBy, "latency")
	case causes[pools.IdleBound]:
		finding.MeasuredBy = append(finding.MeasuredBy, "bound_sockets")
	}

	if why == causes[pools.TimeWait] && len(culprits) > 0 && culprits[0].Connects == 0 {
		f.Who = "" // holding a connection there makes it a suspect, and no more
	}
	f.Source, f.Destination, f.Call = pool.SourceText(), pool.DestinationText(), string(pool.Kind)
	f.Where, f.ClosedTo = "to "+f.Destination, "to every connect()"
	if pool.Kind == pools.Bind {
		f.Where, f.ClosedTo, f.Destination = "from "+f.Source, "to bind() on "+f.Source, "ADDRESS:PORT"
	} else if pool.Key != pools.Anywhere {
		f.ClosedTo = "to connects to " + f.Destination
	}
	f.Size, f.Free, f.Held, f.NoPort = pool.Size, pool.Free, pool.Held[hold], t.Outcomes.NoPort
	f.UDP, f.Slow, f.FreeFast = pool.Protocol == sockets.UDP, t.Verdict.Slow, pool.FreeFast
	if pool.Free > 0 {
		f.SlowIn, f.EmptyIn = waitFor(t.Verdict.SlowIn), waitFor(t.Verdict.EmptyIn)
	}

	fixes := f.fixes(why.wording)
	if why == causes[pools.BoundFirst] && !p.Release.HasBindNoPort() {
		fixes = []string{"bound-first-old-kernel"}
	}
	f.word(&finding, why.wording, p.relief(pool, why, f), fixes...)
	finding.Headline, finding.Expected = f.say("headline/"+t.state()), t.expected(f)
	for _, also := range p.otherCures(t, why, finding.Relief != nil, f) {
		finding.Fix += " " + f.say("also/"+also)
	}
	return finding
}

// waitFor leaves out a time that is too far off to be the point.
func waitFor(wait time.Duration) string {
	if wait > time.Hour {
		return ""
	}
	return human.Wait(wait)
}

func (t Trouble) evidence() []report.Evidence {
	pool := t.Pool
	perSecond := func(rate float64) float64 { return math.Round(rate*10) / 10 }
	return withoutZeros([]report.Evidence{
		figure("no_port", "connects that found no port", t.Outcomes.NoPort),
		figure("established", "ports in ESTABLISHED", pool.Held[pools.Established]),
		figure("time_wait", "ports in TIME_WAIT", pool.Held[pools.TimeWait]),
		figure("close_wait", "ports in CLOSE_WAIT", pool.Held[pools.CloseWait]),
		figure("fin_wait2", "ports in FIN_WAIT2", pool.Held[pools.FinWait2]),
		figure("syn_sent", "ports in SYN_SENT", pool.Held[pools.SynSent]),
		figure("other", "ports in other states", pool.Held[pools.Other]),
		figure("bound", "ports that bind() touched", pool.Bound()),
		figure("reserved", "reserved ports", pool.Held[pools.Reserved]),
		figure("reusable", "reusable ports in TIME_WAIT", pool.Reusable),
		figure("time_wait_per_s", "new in TIME_WAIT each second", perSecond(verdict.RecentRate(pool.Lingering))),
		figure("leak_per_s", "more ports kept each second", perSecond(t.Verdict.Leak)),
		figure("connects", "recent connects", t.Outcomes.Attempted),
	})
}
