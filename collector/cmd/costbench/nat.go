package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/monitor"
	"portgauge/collector/internal/nat"
	"portgauge/collector/internal/report"
)

const natFlows = 250_000

// setRules empties conntrack's table too. The flows are UDP, from 127.1.0.0/16 to the rest of loopback.
func setRules(rule string) {
	must(exec.Command("sh", "-ec", `nft "flush ruleset; table ip t { chain out { type $0; }; }"
		conntrack --flush; sysctl -w net.netfilter.nf_conntrack_udp_timeout=3600`, rule).Run())
}

const (
	translating = "nat hook postrouting priority 100; ip saddr 127.1.0.0/16 snat to 127.0.0.3"
	tracking    = "filter hook output priority 0; ct state new counter"
)

// sendFrom makes a flow to each of count destinations, and says whether conntrack took them all.
func sendFrom(source netip.AddrPort, count int) bool {
	socket, err := blocking.Open(unix.SOCK_DGRAM, source.Addr())
	must(err)
	defer socket.Close()
	must(socket.Bind(source))
	for i := range count {
		err := unix.Sendto(int(socket), nil, 0, &unix.SockaddrInet4{Addr: [4]byte{127, byte(16 + i>>16), byte(i >> 8), byte(i)}, Port: 53})
		if errors.Is(err, unix.EPERM) {
			return false
		}
		must(err)
	}
	return true
}

func client(host, port int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 1, 0, byte(1 + host)}), uint16(port))
}

func compareNAT(portgauge string) {
	fmt.Println("A look at 250,000 conntrack entries: CPU ms, median of 5; peak resident MiB")
	fmt.Printf("%-26s %7s %7s %5s %7s | %12s %6s\n", "", "look", "check", "MiB", "daemon", "conntrack -L", "ratio")
	for _, c := range []struct {
		name, rule   string
		destinations int
	}{
		{"NAT to 25 destinations", translating + " fully-random", 25},
		{"NAT to 250,000", translating, natFlows},
		{"no NAT", tracking, 25},
	} {
		setRules(c.rule)
		for i := range natFlows / c.destinations {
			sendFrom(client(i%50, 20000+i), c.destinations)
		}
		if entries := kernel.ReadStatistics().ConntrackEntries; entries < natFlows {
			must(fmt.Errorf("only %d flows were staged: nf_conntrack_max may be lower", entries))
		}
		look, daemonShare := measureLook()
		check, mebibytes := measureCheck(portgauge)
		var used time.Duration
		peer := medianCPU(func() time.Duration { return used }, func() {
			list := exec.Command("conntrack", "-L")
			must(list.Run())
			used += list.ProcessState.UserTime() + list.ProcessState.SystemTime()
		})
		fmt.Printf("%-26s %7.1f %7.0f %5.0f %6.2f%% | %12.0f %6.2f\n", c.name, look, check, mebibytes, daemonShare*100, peer, look/peer)
	}
	fmt.Println("Targets: a ratio of at most 1, 40 MiB, and 1% of a core")

	fmt.Println("\nHow full the default range is at the warning, and at the first drop: 50 clients, 3 fills each")
	for _, c := range [][2]string{{"ports kept where free", translating}, {"fully-random", translating + " fully-random"}} {
		var warnings, drops []int
		for range 3 {
			setRules(c[1])
			warning, drop := fillUntilDrop()
			warnings, drops = append(warnings, warning), append(drops, drop)
		}
		fmt.Printf("%-26s warning at %d-%d%%, first drop at %d-%d%%\n", c[0], slices.Min(warnings), slices.Max(warnings), slices.Min(drops), slices.Max(drops))
	}
}

// fillUntilDrop gives percentages. The warning's is 100 if none came first.
func fillUntilDrop() (warning, drop int) {
	options := monitor.DefaultOptions("bench")
	options.WatchConnects, options.Thorough = false, true
	// The count alone, since a forecast would warn of so quick a fill at once.
	options.Thresholds.WarningWithin, options.Thresholds.CriticalWithin = 0, 0
	m, err := monitor.Open(options)
	must(err)
	defer m.Close()
	const clients, ephemeral = 50, 28232
	size, warning := nat.DefaultRange.Size(), 100
	for used, pick := range rand.Perm(clients * ephemeral) {
		percent := used * 100 / size
		if !sendFrom(client(pick%clients, 32768+pick/clients), 1) {
			return warning, percent
		}
		if used%(size/50) == 0 && warning == 100 {
			if m.Sample(); m.Report().Severity != report.OK {
				warning = percent
			}
		}
	}
	return warning, 100
}
