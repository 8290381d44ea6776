package balance

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
)

func TestItActsOnlyWhileAPoolNeedsItAndNoSearchIsSlow(t *testing.T) {
	onHost(t, func(h *host) {
		made, _ := h.fill(350, h.server)
		h.after(latestLook)
		h.expect(kernel.BalancerReady, operators)
		h.logged(0, "msg=")

		for round := 1; round <= 2; round++ {
			more, slow := h.fill(900-len(made), h.server)
			h.expect(kernel.BalancerActing, operators)
			if h.logged(round, "started balancing"); slow > 0 {
				h.Fatalf("%d searches were slow", slow)
			}
			nstest.Release(append(made, more...))
			made = nil
			h.tick()
			h.expect(kernel.BalancerReady, operators)
			h.logged(round, "no pool needs it any more")
		}
	})
}

func TestManySocketsThatFillNoPoolAreLeftAlone(t *testing.T) {
	onHost(t, func(h *host) {
		h.fill(100, h.servers(8)...)
		h.after(latestLook)
		if h.logged(0, "msg="); h.sysctl() != operators {
			h.Fatal(h.sysctl())
		}
	})
}

func TestAPoolThatIsSlowAlreadyGetsTheEmptyHalf(t *testing.T) {
	onHost(t, func(h *host) {
		h.server.Hold(600)
		h.tick()
		if _, slow := h.fill(300, h.server); slow > 0 {
			h.Fatalf("%d searches were slow:\n%s", slow, &h.log)
		}
	})
}

func TestEveryPortCanBeUsedAndNoneOutsideTheRange(t *testing.T) {
	onHost(t, func(h *host) {
		h.Sysctl(kernel.ReservedPorts, "40100-40149")
		made, _ := h.fill(950, h.server)
		for _, c := range made {
			if port := h.Port(c.Client); !operators.Has(uint16(port)) {
				h.Fatalf("port %d", port)
			}
		}
		if _, err := blocking.Dial(h.server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			h.Fatal(err)
		}
		h.logged(1, "started balancing")
	})
}

func TestItStopsBeforeBindRunsShortAndStartsAgainLater(t *testing.T) {
	onHost(t, func(h *host) {
		h.Bind(unix.SOCK_STREAM, "0.0.0.0:0")
		h.fill(600, h.server)
		h.expect(kernel.BalancerActing, operators)
		others, _ := h.fill(300, h.servers(6)...)
		h.logged(1, `level=WARN msg="stopped balancing"`)
		h.logged(1, "bind()")
		h.expect(kernel.NoBalancer, operators)
		// Balanced throughout, 400 × 0.7⁶ = 47 ports would be left.
		if room := h.bindRoom(); room < 100 {
			h.Fatalf("bind() has %d ports:\n%s", room, &h.log)
		}

		nstest.Release(others)
		h.fill(200, h.server)
		h.expect(kernel.NoBalancer, operators)
		h.after(2 * retryAfterHazard)
		h.expect(kernel.BalancerActing, operators)
	})
}

func TestItDoesNotStartBesideOtherBusyDestinations(t *testing.T) {
	onHost(t, func(h *host) {
		h.fill(480, h.servers(4)...)
		h.expect(kernel.NoBalancer, operators)
		h.logged(0, "started")
		h.logged(1, "several destinations are busy")
		if room := h.bindRoom(); room < 500 {
			h.Fatalf("bind() has %d ports", room)
		}
	})
}

func TestLightTrafficElsewhereDoesNotStopIt(t *testing.T) {
	onHost(t, func(h *host) {
		h.fill(5, h.servers(8)...)
		_, slow := h.fill(800, h.server)
		if h.logged(0, "stopped"); slow > 0 {
			h.Fatalf("%d searches were slow", slow)
		}
	})
}

func TestItStopsWhenProgramsThatBindHaveLittleLeft(t *testing.T) {
	onHost(t, func(h *host) {
		for range 200 {
			h.Listen("127.0.0.1:0")
		}
		h.fill(600, h.server)
		h.expect(kernel.BalancerActing, operators)
		h.fill(190, h.server)
		h.after(latestLook)
		h.expect(kernel.NoBalancer, operators)
		if h.logged(1, "programs hold 200 ports with bind()"); h.bindRoom() != 10 {
			h.Fatalf("bind() has %d ports", h.bindRoom())
		}
	})
}

func TestItRestsOnTheOperatorsRangeSoABurstElsewhereSparesBind(t *testing.T) {
	onHost(t, func(h *host) {
		h.fill(430, h.server)
		if h.tick(); h.sysctl() != operators {
			h.Fatalf("with no connects, the range is %v", h.sysctl())
		}
		h.after(recheckAfter)
		for _, server := range h.servers(3) {
			h.fill(475, server)
		}
		if room := h.bindRoom(); room < 460 {
			h.Fatalf("bind() has %d ports:\n%s", room, &h.log)
		}
	})
}

func TestABurstElsewhereGetsOneSliceAtMost(t *testing.T) {
	onHost(t, func(h *host) {
		h.untilSwapped()
		for _, server := range h.servers(3) {
			h.fill(475, server)
		}
		if room := h.bindRoom(); room < 380 {
			h.Fatalf("bind() has %d ports:\n%s", room, &h.log)
		}
	})
}

func TestAPoolThatGrowsAgainAfterARestStaysFast(t *testing.T) {
	onHost(t, func(h *host) {
		h.fill(430, h.server)
		for range 3 {
			h.after(latestLook)
			if _, slow := h.fill(150, h.server); slow > 0 {
				h.Fatalf("%d searches were slow", slow)
			}
		}
	})
}
