package pools

import "portgauge/collector/internal/kernel"

// applyBalancer makes all of a TCP pool fast while a balancer keeps its two halves even.
func (p *Pool) applyBalancer(settings kernel.Settings) {
	p.Balanced = settings.Balancer == kernel.BalancerActing
	// A balancer starts only for the pools of connect().
	p.StaysFast = p.Balanced || settings.Balancer == kernel.BalancerReady && p.Kind == Connect
	if !p.Balanced {
		return
	}
	triedFirst := p.FreeFast
	if settings.Swapped {
		triedFirst = max(0, p.Free-p.FreeFast-1) // one of that half is outside the narrowed range
	}
	// The balancer may be stuck, or be steering for a busier pool.
	halfIsUsedUp := triedFirst*100 < p.FastSize
	p.FastSize, p.FreeFast, p.HeldFast, p.CoolingFast = p.Size, p.Free, p.Used(), p.Cooling
	if halfIsUsedUp {
		p.FreeFast = triedFirst
	}
}
