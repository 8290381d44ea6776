//go:build vm

package blackbox

// These change the whole machine, or need a kernel that lacks things, so only `make test-kernels` builds them.

import (
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestOnABareKernelCheckFallsBack(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40199)
		nstest.TimeWait(ns.Listen("127.0.0.1:80").Hold(190))
		ns.Bind(unix.SOCK_DGRAM, "127.0.0.1:0")
		r := decode[report.Report](ns, checkOwn(ns, "--json", "--watch", "1ms").exits(2))
		if len(r.Pools) != 2 || r.Pools[0].Free != 10 || r.Pools[0].Exact || r.Pools[1].Free != 199 || r.Findings[0].Code != "time-wait-churn" {
			ns.Errorf("got %+v", r)
		}
		if !strings.Contains(r.Coverage["exact"].Reason, "BTF") || r.Coverage["latency"].OK || r.Coverage["bound_sockets"].OK {
			ns.Errorf("got %+v", r.Coverage)
		}
		if _, err := blocking.Open(unix.SOCK_STREAM, netip.IPv6Loopback()); err == nil {
			ns.Error("this kernel has IPv6")
		}
		if modules, _ := os.ReadFile("/proc/modules"); strings.Contains(string(modules), "diag") {
			ns.Error("this kernel has sock_diag")
		}
	})
}

func TestRaisingConntrackMaxRelievesAFullTable(t *testing.T) {
	const setting = "/proc/sys/net/netfilter/nf_conntrack_max"
	if options, _ := os.ReadFile("/proc/cmdline"); !strings.Contains(string(options), " portgauge-kernel-test ") {
		nstest.Skip(t, "changes the whole machine's limit, so it runs only under make test-kernels")
	}
	onHost := func(command string) { portgauge(t).through("nsenter", "-t", "1", "-n", "sh", "-c", command).exits(0) }
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.Exec("nft", "add table ip t; add chain ip t out { type filter hook output priority 0; }; add rule ip t out ct state new accept")
		onHost("echo 100 >" + setting)
		defer onHost("echo 65536 >" + setting)
		ns.Listen("127.0.0.1:80").Hold(100)
		sender := ns.Bind(unix.SOCK_DGRAM, "127.0.0.1:0")

		// Each of these destinations would have a finding of its own, if the full table didn't explain them.
		var waiting []blocking.Socket
		for port := range 3 {
			ns.Listen(fmt.Sprint("127.0.0.1:", 81+port))
			for range 25 {
				waiting = append(waiting, ns.Begin(fmt.Sprint("127.0.0.1:", 81+port)))
			}
		}

		watching := checkOwn(ns, "--json", "--watch", "20s").start()
		nstest.Eventually(ns, "the check ends", func() bool {
			unix.Sendto(int(sender), nil, 0, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 9})
			var ended unix.Siginfo
			unix.Waitid(unix.P_PID, watching.Process.Pid, &ended, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
			return ended.Signo != 0
		})
		f := onlyFinding(ns, decode[report.Report](ns, watching.exits(2)), "conntrack")
		if len(f.Affects) != 3 || !strings.Contains(f.Summary, "100 of 100 flows, and has dropped") {
			ns.Fatalf("got %+v", f)
		}
		for _, socket := range waiting {
			socket.Reset()
		}
		onHost(f.ReliefCommand)
		checkOwn(ns).exits(0)
	})
}

// It runs before any test that uses nftables.
func TestLookingForBackendsLoadsNoModule(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		watch := check(ns).watching()
		for range 25 {
			blocking.Dial(netip.MustParseAddrPort("127.0.0.1:81"))
		}
		onlyFinding(ns, watch.finish(1), "connect-refused")
		if modules, _ := os.ReadFile("/proc/modules"); !strings.Contains(string(modules), "tun") || strings.Contains(string(modules), "conntrack") {
			ns.Errorf("the modules are %s", modules)
		}
	})
}
