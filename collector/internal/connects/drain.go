package connects

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/cilium/ebpf"

	"portgauge/collector/internal/report"
)

// Drain returns the connects since the last Drain. Each is counted exactly
// once: the hooks move on to the other generation before this one is read.
func (w *Watcher) Drain() (Sample, error) {
	closed := uint8(w.generation & 1)
	w.generation++
	w.wakeups.clear()
	w.callers.forgetOld(time.Now())
	d := draining{Watcher: w, tallied: map[hooksFlow]bool{}}
	if err := errors.Join(
		w.hooks.Generation.Set(w.generation),
		w.barrier.wait(),
		take(w.hooks.Tallies, closed, d.addTally),
		take(w.hooks.LeftOut, closed, func(flow hooksFlow, counts *hooksFailures) { d.addLeftOut(flow.Netns, counts) }),
		d.takeOverflow(closed),
		take(w.hooks.Failures, closed, d.addSettled),
		take(w.hooks.Reserve, closed, d.addSettled),
		w.unclosed.find(w.hooks.Attempts, d.addFailures),
	); err != nil {
		return Sample{}, fmt.Errorf("reading the hooks' counts: %w", err)
	}
	return d.sample, nil
}

// each visits a hash map's entries.
func each[Key, Value any](entries *ebpf.Map, visit func(Key, *Value)) error {
	const batch = 64
	keys, values := make([]Key, batch), make([]Value, batch)
	var cursor ebpf.MapBatchCursor
	for {
		n, err := entries.BatchLookup(&cursor, keys, values, nil)
		if err != nil && !errors.Is(err, ebpf.ErrKeyNotExist) {
			return err
		}
		for i, key := range keys[:n] {
			visit(key, &values[i])
		}
		if err != nil {
			return nil
		}
	}
}

// take visits and then deletes a generation's entries. The flows that it gives have no generation.
func take[Value any](entries *ebpf.Map, generation uint8, visit func(hooksFlow, *Value)) error {
	var taken []hooksFlow
	err := each(entries, func(flow hooksFlow, value *Value) {
		if flow.Generation == generation {
			taken = append(taken, flow)
			flow.Generation = 0
			visit(flow, value)
		}
	})
	if err == nil && len(taken) > 0 {
		_, err = entries.BatchDelete(taken, nil)
	}
	return err
}

// A draining makes one Sample of the hooks' maps.
type draining struct {
	*Watcher
	sample  Sample
	tallied map[hooksFlow]bool
}

func (d *draining) addTally(flow hooksFlow, counts *hooksTally) {
	d.tallied[flow] = true
	d.add(flow, counts.decode(), Calls{PID: int(counts.Counts.LatestPid)})
}

func (d *draining) addSettled(flow hooksFlow, counts *hooksFailures) {
	d.unclosed.deduct(flow, counts)
	d.addFailures(flow, counts)
}

func (d *draining) addFailures(flow hooksFlow, counts *hooksFailures) {
	tally, calls := counts.decode(), Calls{PID: int(counts.Counts.LatestPid)}
	if tally.Connects == (report.Connects{}) {
		return
	}
	if tally.Connects.PortClash > 0 {
		calls.ClashedOn = netip.AddrPortFrom(flow.pool().Source, uint16(counts.ClashedPort))
	}
	tally.Incomplete = !d.tallied[flow] && d.sample.LeftOut[flow.Netns].Attempted+d.sample.LeftOut[0].Attempted > 0
	d.add(flow, tally, calls)
}

func (d *draining) add(flow hooksFlow, tally *Tally, calls Calls) {
	calls.Connects = tally.Connects
	tally.Programs = map[Program]*Calls{flow.program(): &calls}
	d.sample.Host.addCounts(tally)
	d.sample.addToPool(flow.pool(), tally)
	if tally.Connects.Attempted > 0 || !d.tallied[flow] {
		d.callers.note(flow, calls.PID, max(tally.Connects.Attempted, tally.Connects.Failed))
	}
}

func (d *draining) addLeftOut(namespace uint64, counts *hooksFailures) {
	tally := counts.decode()
	if tally.Connects == (report.Connects{}) {
		return
	}
	tally.Connects.Untracked = tally.Connects.Attempted
	d.sample.Host.addCounts(tally)
	d.sample.leaveOut(namespace, tally.Connects)
}

func (d *draining) takeOverflow(generation uint8) error {
	var rest hooksOverflow
	if err := d.hooks.Overflow.Lookup(uint32(generation), &rest); err != nil {
		return err
	}
	d.sample.Host.addCounts(rest.Tally.decode())
	d.addLeftOut(0, &rest.Failures)
	return d.hooks.Overflow.Put(uint32(generation), &hooksOverflow{})
}
