package blackbox

import (
	"errors"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

const operatorsRange, narrowedRange = "40000\t40999\n", "40001\t40998\n"

func balance(ns *nstest.Namespace, args ...string) *process {
	return portgauge(ns, append([]string{"balance", "--namespaces", "own"}, args...)...)
}

func portRange(ns *nstest.Namespace) string {
	text, err := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	ns.Check(err)
	return string(text)
}

func awaitRange(ns *nstest.Namespace, want string) {
	ns.Helper()
	nstest.Eventually(ns, "the range is "+want, func() bool { return portRange(ns) == want })
}

// awaitSwap keeps connects coming, since only then is the range narrowed. They end at once, and leave no socket.
func awaitSwap(ns *nstest.Namespace, server *nstest.Server) {
	ns.Helper()
	nstest.Eventually(ns, "the range is narrowed", func() bool {
		nstest.Release(server.Hold(1))
		return portRange(ns) == narrowedRange
	})
}

// awaitActing waits for the balancer's announcement.
func awaitActing(ns *nstest.Namespace) {
	ns.Helper()
	nstest.Eventually(ns, "it acts", func() bool {
		sockets, _ := os.ReadFile("/proc/net/unix")
		return strings.Contains(string(sockets), "@portgauge-balance/acting/40000-40999")
	})
}

// slowPool has 600 of 1,000 ports in use.
func slowPool(ns *nstest.Namespace) (*nstest.Server, []nstest.Connection) {
	ns.PortRange(40000, 40999)
	server := ns.Listen("127.0.0.1:80")
	return server, server.Hold(600)
}

var balancedSeries = regexp.MustCompile(`portgauge_pool_balanced\{destination="127.0.0.1:80".*\} 1\n`)

// metricsText is "" until the daemon listens.
func metricsText(url string) string {
	answer, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body)
	return string(text)
}

func TestBalanceRestoresTheRangeHoweverItEnds(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		server, held := slowPool(ns)
		nstest.Release(held[:50]) // a pool whose fast half is full doesn't count as balanced
		crashed := balance(ns).start()
		awaitSwap(ns, server)
		crashed.Process.Kill()
		crashed.exits(-1)

		daemon := portgauge(ns, "run", "--balance", "--namespaces", "own", "--metrics", "127.0.0.1:9712", "--interval", "1s")
		for p, signal := range map[*process]os.Signal{balance(ns): syscall.SIGHUP, balance(ns): os.Interrupt, balance(ns): syscall.SIGQUIT, daemon: syscall.SIGTERM} {
			p.start()
			awaitActing(ns)
			awaitSwap(ns, server)
			if p == daemon {
				nstest.Eventually(ns, "Prometheus hears of it", func() bool { return balancedSeries.MatchString(metricsText("http://127.0.0.1:9712/metrics")) })
			}
			p.Process.Signal(signal)
			p.exits(0)
			expectText(ns, portRange(ns), operatorsRange)
			expectText(ns, p.stderr.String(), `(?s)msg="started balancing" .*destination=127.0.0.1:80.*msg="stopped balancing"`)
		}
	})
}

func TestBalanceSaysWhyItCannotStart(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		balance(ns).asNobody().refuses("needs root, or CAP_NET_ADMIN")
		balance(ns, "--state-dir", "/dev/null/state").refuses("can't keep a record of the port range")
		balance(ns, "--cgroup", ns.TempDir()).refuses("not a cgroup v2 directory")
		ns.PrivateMounts()
		ns.Check(unix.Mount("/proc/sys", "/proc/sys", "", unix.MS_BIND, ""))
		ns.Check(unix.Mount("", "/proc/sys", "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		balance(ns).refuses("/proc/sys is read-only")
		portgauge(ns, "run", "--balance", "--namespaces", "own", "--metrics", "127.0.0.1:9712").refuses("/proc/sys is read-only")
	})
}

func TestCheckBesideABalancerCountsAndJudgesTruly(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		server, held := slowPool(ns)
		expectText(ns, *decode[report.Report](ns, checkOwn(ns, "--json").exits(1)).Findings[0].Relief, "portgauge balance --namespaces own.*adds no ports")

		nstest.Release(held[:100]) // of the fast half, as if the pool had grown under the balancer
		balance(ns).start()
		awaitActing(ns)
		awaitRange(ns, operatorsRange)
		for _, p := range []*process{checkOwn(ns, "--json"), checkOwn(ns, "--json").asNobody()} {
			r := decode[report.Report](ns, p.exits(0))
			if pool := r.Pools[0]; !pool.Balanced || pool.Size != 1000 || pool.Free != 500 || *pool.FreeFast != 500 || len(r.Pools) != 1 ||
				r.Namespaces[0].Settings["net.ipv4.ip_local_port_range"] != "40000 40999" {
				ns.Fatal(show(r))
			}
		}
		text := checkOwn(ns).exits(0)
		ns.Log(text)
		expectText(ns, text, `127.0.0.1:80\)? +\[█{10,11}·{10,11}\] +~?500 +1,000\n +balanced\n`)

		server.Hold(490)
		r := decode[report.Report](ns, checkOwn(ns, "--json").exits(2))
		if r.Pools[0].Free != 10 || strings.Contains(show(r.Findings), "portgauge balance") {
			ns.Fatal(show(r))
		}
		awaitRange(ns, operatorsRange)
		server.Hold(10)
		if _, err := blocking.Dial(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			ns.Fatal(err)
		}
	})
}

func TestCheckIsNotMisledByABalancerThatIsStuck(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40999)
		server := ns.Listen("127.0.0.1:80")
		server.Hold(410)
		stuck := balance(ns).start()
		awaitSwap(ns, server)
		stuck.Process.Signal(syscall.SIGSTOP)
		nstest.Eventually(ns, "it has stopped", func() bool {
			var info unix.Siginfo
			return unix.Waitid(unix.P_PID, stuck.Process.Pid, &info, unix.WSTOPPED, nil) == nil
		})
		server.Hold(505)
		if r := decode[report.Report](ns, checkOwn(ns, "--json", "--critical-percent", "1").exits(1)); *r.Pools[0].FreeFast != 0 || r.Pools[0].Balanced {
			ns.Fatal(show(r))
		}
	})
}
