package destinations

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"portgauge/collector/internal/connects"
	"portgauge/collector/internal/report"
)

// A Cause is what is wrong with the connects to a destination. The state file holds these names.
type Cause string

const (
	Refused       Cause = "refused"
	Unanswered    Cause = "unanswered"
	Unreachable   Cause = "unreachable"
	NoRoute       Cause = "no-route"
	NoSource      Cause = "no-source"
	PortClash     Cause = "port-clash"
	SelfConnected Cause = "self-connected"
	OtherError    Cause = "other-error"
	Slow          Cause = "slow"
)

// failureCauses is the order of a failures array.
var failureCauses = [...]Cause{Refused, Unanswered, Unreachable, NoRoute, NoSource, PortClash, SelfConnected, OtherError}

type failures [len(failureCauses)]int

func (f *failures) of(cause Cause) *int { return &f[slices.Index(failureCauses[:], cause)] }

func (f *failures) add(more failures) {
	for i, count := range more {
		f[i] += count
	}
}

func (f failures) total() (total int) {
	for _, count := range f {
		total += count
	}
	return total
}

func (f failures) commonest() Cause { return failureCauses[slices.Index(f[:], slices.Max(f[:]))] }

// calls are one program's connects to one destination. Those that found no port are left to their pool.
type calls struct {
	program              connects.Program
	pid                  int
	attempted, connected int
	failures             failures
	gaveUpSoon           int // unanswered, and closed by the program within half a second
	clashedOn            netip.AddrPort
}

func newCalls(program connects.Program, from *connects.Calls) calls {
	c := from.Connects
	// Closing a connect within milliseconds is no failure, unless hardly any gets through. That is also
	// all that the hooks see when this host's firewall rejects the connect of a program that polls.
	if c.Cancelled > 9*c.Connected {
		c.Unanswered, c.Failed = c.Unanswered+c.Cancelled, c.Failed+c.Cancelled
	}
	return calls{
		program: program, pid: from.PID, clashedOn: from.ClashedOn,
		attempted: int(c.Attempted), connected: int(c.Connected), gaveUpSoon: max(0, int(c.Unanswered)-int(c.TimedOut)),
		failures: failuresIn(c),
	}
}

func failuresIn(c report.Connects) failures {
	f := failures{int(c.Refused), int(c.Unanswered), int(c.Unreachable), int(c.NoRoute), int(c.NoSource), int(c.PortClash), int(c.SelfConnected)}
	*f.of(OtherError) = max(0, int(c.Failed)-int(c.NoPort)-f.total())
	return f
}

// add counts more's connects too, which are later.
func (c *calls) add(more calls) {
	if more.failures.total() > 0 || c.failures.total() == 0 {
		c.pid = cmp.Or(more.pid, c.pid)
	}
	c.attempted += more.attempted
	c.connected += more.connected
	c.gaveUpSoon += more.gaveUpSoon
	c.failures.add(more.failures)
	c.clashedOn = cmp.Or(more.clashedOn, c.clashedOn)
}

// maxPrograms bounds the programs that a period tells apart. The rest count as one, with no name.
const maxPrograms = 32

// A period is a destination's connects in one sample, or in several.
type period struct {
	from, at time.Time // its start and its end
	calls    []calls
	late     int // handshakes that succeeded only after the SYN was sent again
}

func (p *period) add(more period) {
	p.late += more.late
	for _, each := range more.calls {
		p.addCalls(each)
	}
}

func (p *period) addCalls(more calls) {
	switch i := slices.IndexFunc(p.calls, func(c calls) bool { return c.program == more.program }); {
	case i >= 0:
		p.calls[i].add(more)
	case len(p.calls) >= maxPrograms && more.program != connects.Program{}:
		more.program, more.pid = connects.Program{}, 0
		p.addCalls(more)
	default:
		p.calls = append(p.calls, more)
	}
}

// sum leaves out the failures of the programs that got through on another address.
func (p period) sum(fallsBack map[connects.Program]bool) (sum calls) {
	for _, each := range p.calls {
		if fallsBack[each.program] {
			each.failures = failures{}
		}
		sum.add(each)
	}
	return sum
}

// A Caller is a program, and how many of its connects a finding is about.
type Caller struct {
	Name     string `json:"name"`
	Cgroup   uint64 `json:"-"`
	PID      int    `json:"-"`
	Connects int    `json:"connects"`
}

// callers lists the programs for which count is above zero, the highest first.
func (p period) callers(count func(calls) int) []Caller {
	byProgram := map[connects.Program]Caller{}
	for _, each := range p.calls {
		if n := count(each); n > 0 && each.program.Name != "" {
			byProgram[each.program] = Caller{each.program.Name, each.program.Cgroup, each.pid, n}
		}
	}
	sorted := slices.SortedFunc(maps.Values(byProgram), func(a, b Caller) int {
		return cmp.Or(cmp.Compare(b.Connects, a.Connects), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cgroup, b.Cgroup))
	})
	return sorted[:min(len(sorted), maxCallers)]
}

const maxCallers = 5

func (c Cause) known() bool { return c == Slow || slices.Contains(failureCauses[:], c) }
