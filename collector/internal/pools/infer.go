package pools

import "portgauge/collector/internal/ports"

// infer fills in what only the iterator can see. Its clue is parity: connect()
// takes the slow half only once the fast one is gone, and bind() does the reverse.
func (c *Census) infer() {
	var closed ports.Set
	for _, f := range c.tcp.flows {
		for i, u := range f.uses {
			if !f.connected() {
				closed.Add(u.port)
			} else if c.settings.Timestamps {
				f.uses[i].flags |= hadTimestamps
			}
		}
	}
	if c.HalvesAreMixed {
		return
	}
	parity := parity{low: c.settings.Range.Low}
	for port := int(c.settings.Range.Low); port <= int(c.settings.Range.High); port++ {
		if !closed.Has(uint16(port)) && !c.settings.Reserved.Has(uint16(port)) {
			parity.open[parity.half(uint16(port))]++
		}
	}
	for _, flows := range c.tcp.bySource {
		parity.markBinders(flows)
	}
}

const (
	connectsHalf = iota
	bindsHalf
)

type parity struct {
	low           uint16
	open          [2]int // the ports of each half that aren't known to be closed to all
	seen, sharing ports.Set
}

func (p *parity) half(port uint16) int { return int((port ^ p.low) & 1) }

func (p *parity) nearlyAll(count, half int) bool { return count*10 >= p.open[half]*9 }

// markBinders marks the uses of one source address that bind() seems to have chosen.
func (p *parity) markBinders(flows []*flow) {
	each := func(flows []*flow, do func(*use)) {
		for _, f := range flows {
			for i := range f.uses {
				do(&f.uses[i])
			}
		}
	}
	each(flows, func(u *use) {
		if p.seen.Has(u.port) {
			p.sharing.Add(u.port)
		}
		p.seen.Add(u.port)
	})

	var binders []*flow
	bound := 0
	for _, f := range flows {
		var count [2]int
		shared := 0
		for _, u := range f.uses {
			count[p.half(u.port)]++
			if p.half(u.port) == bindsHalf && p.sharing.Has(u.port) {
				shared++
			}
		}
		spilled := p.nearlyAll(count[connectsHalf], connectsHalf) && count[connectsHalf] >= count[bindsHalf]-p.open[bindsHalf]/10
		// bind() never gives out a port that the address already uses.
		if f.connected() && count[bindsHalf] > 10*shared && !spilled {
			binders = append(binders, f)
			bound += count[bindsHalf]
		}
	}
	each(binders, func(u *use) {
		if p.half(u.port) == bindsHalf || bound*100 >= p.open[bindsHalf]*99 {
			u.flags |= touchedByBind
		}
	})
	each(flows, func(u *use) {
		p.seen.Remove(u.port)
		p.sharing.Remove(u.port)
	})
}
