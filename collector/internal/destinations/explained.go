package destinations

import (
	"slices"
	"time"

	"portgauge/collector/internal/report"
)

// longestConnect is a little more than the kernel waits for an answer by default.
const longestConnect = 140 * time.Second

// leftovers are the connects that were under way when a cause ended. They wait for their next SYN,
// and then succeed late or time out. Nothing tells them from new connects, so they go by count.
type leftovers struct {
	count int
	since time.Time
}

// CauseEnded forgets the failures that another finding stood for until the latest sample.
func (t *Tracker) CauseEnded(d *Destination) {
	now, troubled := t.judgedAt, d.Severity != report.OK
	sum := d.recent.sum(nil)
	d.leftovers = leftovers{max(d.sockets.Waiting, sum.attempted-sum.connected-sum.failures.total()), now}
	latest := slices.DeleteFunc(d.periods, func(p period) bool { return p.at.Before(now) })
	d.forgetTrouble()

	// The cause may have lasted into the latest sample, but it explains only the unanswered connects there.
	for i := range latest {
		latest[i].forgetUnanswered(sum.failures.total() + latest[i].late)
		d.recent.add(latest[i])
	}
	d.periods = latest
	if d.Evidence = d.failuresIn(d.recent, nil, 0); d.sockets.SelfConnected || troubled && d.Evidence.reaches(t.Limits, 1) {
		d.Severity, d.warningAt = report.Warning, now
	}
}

// dropLeftovers takes those that have ended out of the fresh connects.
func (d *Destination) dropLeftovers(now time.Time) {
	if now.Sub(d.leftovers.since) > longestConnect {
		d.leftovers = leftovers{}
	}
	if d.leftovers.count == 0 {
		return
	}
	late := d.fresh.late
	ended := d.fresh.forgetUnanswered(d.leftovers.count)
	if d.fresh.late < late {
		d.handshakes = report.Histogram{} // or they would count as slow
	}
	d.leftovers.count -= ended
	// A connect shows as waiting only once its SYN has been sent again, after a second.
	if ended == 0 && !d.Waits() && now.Sub(d.leftovers.since) > 2*time.Second {
		d.leftovers = leftovers{}
	}
}

// forgetUnanswered takes out up to limit connects that were answered late or never, and says how many.
func (p *period) forgetUnanswered(limit int) (forgotten int) {
	forgotten = min(limit, p.late)
	p.late -= forgotten
	for i := range p.calls {
		c := &p.calls[i]
		unanswered := c.failures.of(Unanswered)
		n := min(limit-forgotten, *unanswered)
		*unanswered, forgotten = *unanswered-n, forgotten+n
		c.attempted, c.gaveUpSoon = max(0, c.attempted-n), min(c.gaveUpSoon, *unanswered)
	}
	return forgotten
}
