// Package dnat finds the backends behind a translated destination, such as a Kubernetes Service, in conntrack's flows.
package dnat

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/ti-mo/conntrack"
	"github.com/ti-mo/netfilter"
	"golang.org/x/sys/unix"
)

const (
	// MaxListed is the largest table that is listed, since the library holds a whole listing in memory.
	MaxListed = 5000
	// Listening ends at the first of these limits.
	listenFor, maxEvents = 10 * time.Second, 1000

	maxDestinations, maxBackends = 1024, 64
	// keepBackend outlasts the wait between two looks at a calm host.
	keepBackend = 15 * time.Minute
	// keepCounts is how long a backend counts as failing.
	keepCounts = 90 * time.Second
)

// A Backend is where a destination's connects really go.
type Backend struct {
	Address netip.AddrPort
	Failing bool // its recent flows got no reply
}

type sightings struct {
	replied, unreplied int
	since, last        time.Time
}

// A Table is what has been seen of one namespace's translations. The zero value is empty.
//
// Call List and Listen only where conntrack is loaded already: a request would make the kernel load it.
// Both act on the calling thread's namespace.
type Table struct {
	mutex     sync.Mutex
	backends  map[netip.AddrPort]map[netip.AddrPort]sightings
	listening bool
}

// List reads the flows that exist.
func (t *Table) List() error {
	conn, err := conntrack.Dial(nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	flows, err := conn.DumpFilter(conntrack.NewFilter().Status(conntrack.StatusDstNAT), nil)
	for i := range flows {
		t.note(&flows[i], true)
	}
	return err
}

// Listen follows new flows in the background, for a moment. That works for a table of any size,
// and it is the only way to see a refused flow, which the kernel deletes at once.
func (t *Table) Listen() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.listening {
		return nil
	}
	conn, err := conntrack.Dial(nil)
	if err != nil {
		return err
	}
	events := make(chan conntrack.Event)
	failures, err := conn.Listen(events, 1, []netfilter.NetlinkGroup{netfilter.GroupCTNew, netfilter.GroupCTDestroy})
	if err != nil {
		conn.Close()
		return err
	}
	t.listening = true
	go t.follow(conn, events, failures)
	return nil
}

func (t *Table) follow(conn *conntrack.Conn, events <-chan conntrack.Event, failures <-chan error) {
	// Close waits for the library's reader, so what that sends must be taken until then.
	closed := make(chan struct{})
	stop := sync.OnceFunc(func() {
		go func() {
			conn.Close()
			close(closed)
		}()
	})
	defer time.AfterFunc(listenFor, stop).Stop()
	for count := 1; ; count++ {
		select {
		case event := <-events:
			if event.Flow != nil {
				t.note(event.Flow, event.Type == conntrack.EventDestroy)
			}
			if count == maxEvents {
				stop()
			}
		case <-failures:
			stop()
		case <-closed:
			t.mutex.Lock()
			t.listening = false
			t.mutex.Unlock()
			return
		}
	}
}

// note takes one flow. A new flow has had no time for a reply, and so is not judged.
func (t *Table) note(flow *conntrack.Flow, judge bool) {
	original, reply := flow.TupleOrig, flow.TupleReply
	destination := netip.AddrPortFrom(original.IP.DestinationAddress, original.Proto.DestinationPort)
	backend := netip.AddrPortFrom(reply.IP.SourceAddress, reply.Proto.SourcePort)
	if original.Proto.Protocol != unix.IPPROTO_TCP || !backend.IsValid() || backend == destination {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.backends == nil {
		t.backends = map[netip.AddrPort]map[netip.AddrPort]sightings{}
	}
	if t.backends[destination] == nil && len(t.backends) < maxDestinations {
		t.backends[destination] = map[netip.AddrPort]sightings{}
	}
	known := t.backends[destination]
	seen, found := known[backend]
	if known == nil || !found && len(known) >= maxBackends {
		return
	}
	if seen.last = time.Now(); seen.last.Sub(seen.since) > keepCounts/2 {
		seen.replied, seen.unreplied, seen.since = 0, 0, seen.last
	}
	if judge && flow.Status.SeenReply() {
		seen.replied++
	} else if judge {
		seen.unreplied++
	}
	known[backend] = seen
}

// ForgetOld drops the backends that have not been seen lately.
func (t *Table) ForgetOld() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for destination, known := range t.backends {
		maps.DeleteFunc(known, func(_ netip.AddrPort, seen sightings) bool { return time.Since(seen.last) > keepBackend })
		if len(known) == 0 {
			delete(t.backends, destination)
		}
	}
}

// Backends lists the failing ones first.
func (t *Table) Backends(destination netip.AddrPort) (backends []Backend) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for address, seen := range t.backends[destination] {
		// The flows from before an outage stay in the table for a while, so a few unreplied ones are enough.
		failing := seen.unreplied > seen.replied || seen.unreplied >= 3 && seen.unreplied*10 >= seen.replied
		backends = append(backends, Backend{address, failing && time.Since(seen.last) <= keepCounts})
	}
	rank := map[bool]int{false: 1}
	slices.SortFunc(backends, func(a, b Backend) int {
		return cmp.Or(cmp.Compare(rank[a.Failing], rank[b.Failing]), a.Address.Compare(b.Address))
	})
	return backends
}
