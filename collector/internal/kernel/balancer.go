package kernel

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/ports"
)

// A BalancerState is what `portgauge balance` is doing in a namespace. The balancer says so by binding an
// abstract Unix socket: such a name belongs to one namespace, needs no rights to look up, and ends with its process.
type BalancerState string

const (
	NoBalancer     BalancerState = ""
	BalancerReady  BalancerState = "ready"  // it will act before a pool gets slow
	BalancerActing BalancerState = "acting" // it is swapping the halves of the range
	BalancerStuck  BalancerState = "stuck"  // it has announced one of those, but its heartbeat has stopped
)

// heartbeatPeriod is twice the longest pause between a balancer's polls.
const heartbeatPeriod = 2 * time.Second

// BalancerHeartbeat is the name that a running balancer holds at a time. A frozen one keeps an old name.
func BalancerHeartbeat(at time.Time) string {
	return fmt.Sprintf("%s/alive/%d", BalancerLock, at.Truncate(heartbeatPeriod).Unix())
}

// BalancerLock is the name that only one balancer in a namespace can hold.
const BalancerLock = "@portgauge-balance"

// SocketName also tells the operator's range, which the sysctl doesn't while the halves are swapped.
func (s BalancerState) SocketName(operators ports.Range) string {
	return fmt.Sprintf("%s/%s/%d-%d", BalancerLock, s, operators.Low, operators.High)
}

// SwapHalves is the range in which connect() tries the other half first.
// Both ends move, since the kernel wastes a port of a range whose size is odd.
func SwapHalves(r ports.Range) ports.Range { return ports.Range{Low: r.Low + 1, High: r.High - 1} }

// findBalancer notes what a balancer is doing, and replaces a range that it has narrowed with the operator's.
func (s *Settings) findBalancer() {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	isBound := func(name string) bool { return unix.Connect(fd, &unix.SockaddrUnix{Name: name}) == nil }
	wider := ports.Range{Low: s.Range.Low - 1, High: s.Range.High + 1}
	switch {
	case !isBound(BalancerLock):
	case isBound(BalancerReady.SocketName(s.Range)):
		s.Balancer = BalancerReady
	case isBound(BalancerActing.SocketName(s.Range)):
		s.Balancer = BalancerActing
	case isBound(BalancerActing.SocketName(wider)):
		s.Balancer, s.Swapped, s.Range, s.Text[PortRange] = BalancerActing, true, wider, wider.String()
	}
	// Oldest first, since the balancer takes each name before it drops the last.
	now := time.Now()
	beats := func(periods time.Duration) bool {
		return isBound(BalancerHeartbeat(now.Add(periods * heartbeatPeriod)))
	}
	if s.Balancer != NoBalancer && !beats(-1) && !beats(0) && !beats(1) {
		s.Balancer = BalancerStuck
	}
}
