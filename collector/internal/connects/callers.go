package connects

import (
	"cmp"
	"slices"
	"time"
)

// memory outlasts TIME_WAIT's 60 s, with as much again for the connection's own life.
const memory = 2 * time.Minute

// A Caller is a program that lately connected. It may be gone.
type Caller struct {
	Name       string
	PID        int    // the latest to connect; 0 if this process can't see it
	Cgroup     string // as in /proc/PID/cgroup; empty if that is gone too
	Connects   uint64
	BindsFirst bool // bind() had already chosen the port
}

type callers struct {
	calls      []call // oldest first
	now        time.Time
	cgroupRoot string
	cgroups    map[uint64]string // read at most once between drains
}

type call struct {
	flow     hooksFlow
	pid      int
	connects uint64
	at       time.Time
}

// Callers says who connected from the matching pools in the last two minutes, the busiest first.
func (w *Watcher) Callers(match func(pool Pool, bindsFirst bool) bool) []Caller {
	return w.callers.matching(match)
}

// CgroupPath names a Program's cgroup as /proc/PID/cgroup would. It is empty if that cgroup is gone.
func (w *Watcher) CgroupPath(id uint64) string { return w.callers.cgroupPath(id) }

func (c *callers) forgetOld(now time.Time) {
	c.now, c.cgroups = now, nil
	// Counting too keeps the memory bounded when drains come quickly.
	c.calls = c.calls[max(0, len(c.calls)-4*maxPools):]
	c.calls = slices.DeleteFunc(c.calls, func(each call) bool { return now.Sub(each.at) > memory })
}

func (c *callers) note(flow hooksFlow, pid int, connects uint64) {
	if connects > 0 {
		c.calls = append(c.calls, call{flow, pid, connects, c.now})
	}
}

func (c *callers) matching(match func(Pool, bool) bool) []Caller {
	var found []Caller
	index := map[Program]int{}
	for _, each := range c.calls {
		bindsFirst := each.flow.BindsFirst != 0
		if !match(each.flow.pool(), bindsFirst) {
			continue
		}
		key := each.flow.program()
		if _, known := index[key]; !known {
			index[key] = len(found)
			found = append(found, Caller{Name: key.Name, Cgroup: c.cgroupPath(key.Cgroup)})
		}
		caller := &found[index[key]]
		caller.PID = each.pid
		caller.Connects += each.connects
		caller.BindsFirst = caller.BindsFirst || bindsFirst
	}
	slices.SortFunc(found, func(a, b Caller) int {
		return cmp.Or(cmp.Compare(b.Connects, a.Connects), cmp.Compare(a.Name, b.Name), cmp.Compare(a.PID, b.PID))
	})
	return found
}

func (c *callers) cgroupPath(id uint64) string {
	if c.cgroups == nil {
		c.cgroups = cgroupPaths(c.cgroupRoot)
	}
	return c.cgroups[id]
}
