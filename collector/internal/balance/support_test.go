package balance

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/ports"
)

var (
	operators = ports.Range{Low: 40000, High: 40999}
	narrowed  = kernel.SwapHalves(operators)
)

// A host is a private namespace of 1,000 ports, with a balancer whose clock the test moves.
type host struct {
	*nstest.Namespace
	*Balancer
	clock    time.Time
	log      strings.Builder
	stateDir string
	server   *nstest.Server
}

func onHost(t *testing.T, body func(*host)) {
	t.Helper()
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) { body(newHost(ns, Options{})) })
}

func newHost(ns *nstest.Namespace, options Options) *host {
	ns.PortRange(int(operators.Low), int(operators.High))
	h := &host{Namespace: ns, stateDir: ns.TempDir(), server: ns.Listen("127.0.0.1:80")}
	options.StateDir = h.stateDir
	h.open(options)
	return h
}

func (h *host) open(options Options) {
	h.Helper()
	options.Log = slog.New(slog.NewTextHandler(&h.log, nil))
	var err error
	h.Balancer, err = Open(options)
	h.Check(err)
	h.clock = time.Now()
	h.tick()
}

// another is a second balancer in the same namespace, with a state folder of its own.
func (h *host) another() *host {
	other := &host{Namespace: h.Namespace, stateDir: h.TempDir(), server: h.server}
	other.open(Options{StateDir: other.stateDir})
	return other
}

// crash drops the balancer's files, as kill -9 does.
func (h *host) crash() {
	for _, t := range h.targets {
		t.claim.close()
	}
}

func (h *host) tick() { h.after(calmPause) }

func (h *host) after(wait time.Duration) {
	h.clock = h.clock.Add(wait)
	for h.step(h.clock); h.looking; h.step(h.clock) {
		h.finishLook(<-h.looks, h.clock)
	}
}

// fill makes connections to each server, ten between two polls. It counts those that got a port of the half that is tried last.
func (h *host) fill(each int, servers ...*nstest.Server) (made []nstest.Connection, slow int) {
	h.Helper()
	for i := range each * len(servers) {
		low := int(h.sysctl().Low)
		made = append(made, servers[i%len(servers)].Hold(1)...)
		slow += (h.Port(made[i].Client) ^ low) & 1
		if i%10 == 9 {
			h.tick()
		}
	}
	return made, slow
}

// untilSwapped leaves the balancer acting, with the range narrowed.
func (h *host) untilSwapped() {
	h.Helper()
	for range 90 {
		if h.tick(); h.sysctl() == narrowed {
			return
		}
		h.server.Hold(10)
	}
	h.Fatalf("the range was never narrowed:\n%s", &h.log)
}

func (h *host) servers(count int) (servers []*nstest.Server) {
	for i := range count {
		servers = append(servers, h.Listen(fmt.Sprint("127.0.0.1:", 81+i)))
	}
	return servers
}

// bindRoom asks the kernel: it binds until no port is left.
func (h *host) bindRoom() int {
	h.Helper()
	for room := 0; ; room++ {
		socket, err := blocking.Open(unix.SOCK_STREAM, h.server.Address.Addr())
		h.Check(err)
		defer socket.Close()
		if err := unix.Bind(int(socket), &unix.SockaddrInet4{}); errors.Is(err, unix.EADDRINUSE) {
			return room
		} else {
			h.Check(err)
		}
	}
}

func (h *host) sysctl() ports.Range {
	h.Helper()
	text, err := os.ReadFile(rangePath)
	h.Check(err)
	r, err := ports.ParseRange(string(text))
	h.Check(err)
	return r
}

// expect checks the sysctl, and what another process learns of the balancer.
func (h *host) expect(state kernel.BalancerState, r ports.Range) {
	h.Helper()
	settings, err := kernel.ReadSettings()
	h.Check(err)
	if settings.Balancer != state || settings.Range != r || state != kernel.BalancerActing && h.sysctl() != r {
		h.Fatalf("%q in %v (the sysctl is %v), want %q in %v:\n%s", settings.Balancer, settings.Range, h.sysctl(), state, r, &h.log)
	}
}

func (h *host) logged(times int, pattern string) {
	h.Helper()
	if got := strings.Count(h.log.String(), pattern); got != times {
		h.Fatalf("%q was logged %d times, want %d:\n%s", pattern, got, times, &h.log)
	}
}
