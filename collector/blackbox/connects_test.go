package blackbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/link"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/histogram"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func rootTest(t *testing.T, body func(*nstest.Namespace)) {
	t.Parallel()
	nstest.RunAsRoot(t, body)
}

// check watches the test's own cgroup and namespace until it is told to finish.
func check(ns *nstest.Namespace, args ...string) *process {
	return portgauge(ns, append([]string{"check", "--json", "--watch", "10m", "--namespaces", "own", "--cgroup", ns.Cgroup}, args...)...)
}

// watching starts a check, and waits until its hooks are attached.
func (p *process) watching() *process {
	p.start()
	nstest.Eventually(p.t, "the hooks are attached", func() bool { return len(p.hooks()) == 10 })
	return p
}

func (p *process) hooks() (links []link.ID) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", p.Process.Pid))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		var id link.ID
		if _, rest, found := strings.Cut(string(text), "link_id:"); found && !strings.Contains(string(text), "link_type:\titer") {
			fmt.Sscan(rest, &id)
			links = append(links, id)
		}
	}
	return links
}

func (p *process) finish(status int) report.Report {
	p.t.Helper()
	p.Process.Signal(os.Interrupt)
	return decode[report.Report](p.t, p.exits(status))
}

func show(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func poolTo(t testing.TB, r report.Report, destination string) report.Pool {
	t.Helper()
	i := slices.IndexFunc(r.Pools, func(p report.Pool) bool { return p.Destination != nil && *p.Destination == destination })
	if i < 0 {
		t.Fatalf("no pool to %s in %s", destination, show(r))
	}
	return r.Pools[i]
}

func onlyFinding(t testing.TB, r report.Report, code string) report.Finding {
	t.Helper()
	if len(r.Findings) != 1 || r.Findings[0].Code != code {
		t.Fatalf("want only %s: %s", code, show(r.Findings))
	}
	return r.Findings[0]
}

func expectConnects(t testing.TB, got *report.Connects, want report.Connects) {
	t.Helper()
	if got == nil || *got != want {
		t.Errorf("connects %s, want %s", show(got), show(want))
	}
}

func TestTheHostAndEachPoolHaveTheirConnectsAndLatency(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40999)
		v4, v6 := ns.Listen("127.0.0.1:80"), ns.Listen("[::1]:80")
		watch := check(ns).watching()
		v4.Hold(600)
		v6.Hold(7)
		blocking.Dial(netip.MustParseAddrPort("127.0.0.1:81"))
		r := watch.finish(1)

		expectConnects(ns, r.Connects, report.Connects{Attempted: 608, Connected: 607, Refused: 1, Failed: 1, SlowSearches: 100})
		expectConnects(ns, poolTo(ns, r, "127.0.0.1:80").Connects, report.Connects{Attempted: 600, Connected: 600, SlowSearches: 100})
		expectConnects(ns, poolTo(ns, r, "[::1]:80").Connects, report.Connects{Attempted: 7, Connected: 7})
		if own := poolTo(ns, r, "[::1]:80").Latency; !r.Coverage["latency"].OK ||
			r.Latency.Search.Count != 608 || r.Latency.Handshake.Count != 607 || own.Search.Count != 7 || own.Handshake.Count != 7 {
			ns.Error(show(r))
		}
	})
}

func TestAPoolThatRanOutStaysCriticalAfterItDrains(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40099)
		server := ns.Listen("127.0.0.1:80")
		watch := check(ns).watching()
		held := server.Hold(100)
		if _, err := blocking.Dial(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			ns.Fatal(err)
		}
		nstest.Release(held)
		r := watch.finish(2)

		pool := poolTo(ns, r, "127.0.0.1:80")
		if pool.Severity != report.Critical || pool.Free != 100 || pool.FreeMin != 0 || pool.Connects.NoPort != 1 {
			ns.Error(show(pool))
		}
		if f := r.Findings[0]; *f.Pool != pool.ID || f.Severity != report.Critical || len(f.Processes) == 0 || *f.Processes[0].PID != os.Getpid() {
			ns.Error(show(f))
		}
		ns.Log(r.Findings[0].Summary)
	})
}

func TestTimeWaitHasACulpritThatIsGone(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40099)
		server := ns.Listen("127.0.0.1:80")
		watch := check(ns).watching()
		ns.Check(exec.Command("bash", "-c", "for _ in {1..95}; do exec 3<>/dev/tcp/127.0.0.1/80; exec 3>&-; done").Run())
		for range 95 {
			accepted, err := server.Listener.Accept()
			ns.Check(err)
			accepted.Close()
		}
		f := onlyFinding(ns, watch.finish(2), "time-wait-churn")
		if len(f.Processes) != 1 || f.Processes[0].Name != "bash" || f.Processes[0].Connects != 95 || !strings.Contains(f.Summary, "bash") {
			ns.Error(show(f))
		}
		ns.Log(show(f))
	})
}

func TestALostSYNHasItsFindingAndASlowHandshake(t *testing.T) {
	for code, obstruct := range map[string]func(*nstest.Namespace, *nstest.Server) (clear func()){
		"syn-unanswered": func(ns *nstest.Namespace, _ *nstest.Server) func() {
			return ns.Filter("tcp dport 80 drop")
		},
		"accept-queue": func(ns *nstest.Namespace, server *nstest.Server) func() {
			ns.Check(unix.Listen(int(server.Listener), 0))
			_, err := blocking.Dial(server.Address)
			ns.Check(err)
			return func() { ns.Check(unix.Listen(int(server.Listener), 20)) }
		},
	} {
		t.Run(code, func(t *testing.T) {
			rootTest(t, func(ns *nstest.Namespace) {
				clear := obstruct(ns, ns.Listen("127.0.0.1:80"))
				watch := check(ns).watching()
				var waiting []blocking.Socket
				for range 20 {
					waiting = append(waiting, ns.Begin("127.0.0.1:80"))
				}
				clear()
				ns.Await(waiting...)
				r := watch.finish(1)

				ns.Log(show(onlyFinding(ns, r, code)))
				latency := poolTo(ns, r, "127.0.0.1:80").Latency
				if histogram.Above(*latency.Handshake, time.Second) != 20 || histogram.Above(*latency.Search, time.Second) != 0 {
					ns.Error(show(latency))
				}
			})
		})
	}
}

func TestNamespacesOwnCountsThatOneAlone(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		own, all := check(ns).watching(), check(ns, "--namespaces", "all").watching()
		server.Hold(3)
		ns.Exec("unshare", "--net", "sh", "-c", `ip link set lo up; "$0" probe 127.0.0.1:81 --count 5 --interval 0; [ $? = 2 ]`, binary())
		expectConnects(ns, own.finish(0).Connects, report.Connects{Attempted: 3, Connected: 3})

		// Its verdict takes in the namespaces of other tests, and could be any.
		all.Process.Signal(os.Interrupt)
		all.Wait()
		expectConnects(ns, decode[report.Report](ns, all.stdout.String()).Connects, report.Connects{Attempted: 8, Connected: 3, Refused: 5, Failed: 5})
	})
}

func TestWithoutACgroupFlagItFindsTheRoot(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		// In a mount namespace of its own, the test's cgroup stands in for the root.
		watch := check(ns, "--cgroup", "").through("unshare", "--mount", "sh", "-c", `mount --bind "$0" /sys/fs/cgroup && exec "$@"`, ns.Cgroup).watching()
		server.Hold(3)
		if r := watch.finish(0); r.Latency.Search.Count != 3 {
			ns.Error(show(r))
		}
	})
}

func programsOn(ns *nstest.Namespace, cgroup *os.File) int {
	found, err := link.QueryPrograms(link.QueryOptions{Target: int(cgroup.Fd()), Attach: ebpf.AttachCGroupSockOps})
	ns.Check(err)
	return len(found.Programs)
}

func openCgroup(ns *nstest.Namespace) *os.File {
	cgroup, err := os.Open(ns.Cgroup)
	ns.Check(err)
	ns.Cleanup(func() { cgroup.Close() })
	return cgroup
}

func TestTheHooksVanishAfterKill9(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		cgroup, watch := openCgroup(ns), check(ns).watching()
		links := watch.hooks()
		if programsOn(ns, cgroup) != 1 {
			ns.Fatal("not attached to the cgroup")
		}
		ns.Check(watch.Process.Kill())
		watch.Wait()
		for _, id := range links {
			nstest.Eventually(ns, "the link is gone", func() bool {
				found, err := link.NewFromID(id)
				if err == nil {
					found.Close()
				}
				return errors.Is(err, os.ErrNotExist)
			})
		}
		if programsOn(ns, cgroup) != 0 {
			ns.Error("still attached to the cgroup")
		}
	})
}

// neighbour is another tool's program. It lengthens the SYN's time-out, which a test can see.
func neighbour(ns *nstest.Namespace) *ebpf.Program {
	const timeoutInit, op, reply = 1, 0, 4
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{Type: ebpf.SockOps, License: "MIT", Instructions: asm.Instructions{
		asm.LoadMem(asm.R2, asm.R1, op, asm.Word),
		asm.JNE.Imm(asm.R2, timeoutInit, "done"),
		asm.Mov.Imm(asm.R2, 10_000),
		asm.StoreMem(asm.R1, reply, asm.R2, asm.Word),
		asm.Mov.Imm(asm.R0, 1).WithSymbol("done"),
		asm.Return(),
	}})
	ns.Check(err)
	return program
}

func TestTheHooksLeaveOtherProgramsAndTheTrafficAlone(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.Filter("tcp dport 81 drop")
		synTimeout := func() uint32 {
			socket := ns.Begin("127.0.0.1:81")
			defer socket.Close()
			info, err := unix.GetsockoptTCPInfo(int(socket), unix.IPPROTO_TCP, unix.TCP_INFO)
			ns.Check(err)
			return info.Rto
		}
		usual := synTimeout()
		attached, err := link.AttachCgroup(link.CgroupOptions{Path: ns.Cgroup, Attach: ebpf.AttachCGroupSockOps, Program: neighbour(ns)})
		ns.Check(err)
		altered := synTimeout()

		first, second := check(ns).watching(), check(ns).watching()
		withBoth := synTimeout()
		ns.Check(attached.Close())
		if alone := synTimeout(); altered == usual || withBoth != altered || alone != usual {
			ns.Errorf("the SYN's time-out: usually %d, altered %d, with both %d, with the hooks alone %d", usual, altered, withBoth, alone)
		}
		for _, watch := range []*process{first, second} {
			if r := watch.finish(0); r.Connects.Attempted != 2 || r.Latency.Search.Count != 2 {
				ns.Error(show(r))
			}
		}
	})
}

func expectUnwatched(ns *nstest.Namespace, p *process, reason string) {
	ns.Helper()
	r := decode[report.Report](ns, p.exits(0))
	if gap := r.Coverage["latency"]; r.Latency != nil || r.Connects != nil || gap.OK || !strings.Contains(gap.Reason, reason) {
		ns.Errorf("want %q: %s", reason, show(r))
	}
	if pool := poolTo(ns, r, "127.0.0.1:80"); pool.Latency != nil || pool.Connects != nil {
		ns.Error(show(pool))
	}
}

func TestAnExclusiveProgramOnTheCgroupIsNotDisplaced(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		cgroup := openCgroup(ns)
		ns.Listen("127.0.0.1:80").Hold(1)
		ns.Check(link.RawAttachProgram(link.RawAttachProgramOptions{Target: int(cgroup.Fd()), Attach: ebpf.AttachCGroupSockOps, Program: neighbour(ns)}))
		expectUnwatched(ns, check(ns, "--watch", "1ms"), "exclusive program")
		if programsOn(ns, cgroup) != 1 {
			ns.Error("the other program is gone")
		}
	})
}

func TestWithoutTheRightsCoverageSaysWhatToGrant(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		server.Hold(1)
		brief := func() *process { return check(ns, "--watch", "1ms") }
		expectUnwatched(ns, brief().asNobody(), "CAP_BPF, CAP_PERFMON, CAP_NET_ADMIN")
		expectUnwatched(ns, brief().asNobody(unix.CAP_BPF, unix.CAP_NET_ADMIN), "or CAP_PERFMON")
		expectUnwatched(ns, brief().through("unshare", "--map-root-user"), "outside a user namespace")
		expectUnwatched(ns, brief().through("unshare", "--mount", "sh", "-c", `mount -t tmpfs none /sys/kernel/btf && exec "$@"`, "sh"), "CONFIG_DEBUG_INFO_BTF")
		check(ns, "--cgroup", ns.TempDir()).refuses("not a cgroup v2 directory")

		granted := check(ns).asNobody(unix.CAP_BPF, unix.CAP_PERFMON, unix.CAP_NET_ADMIN).watching()
		server.Hold(2)
		expectConnects(ns, granted.finish(0).Connects, report.Connects{Attempted: 2, Connected: 2})
	})
}

func TestACulpritsPIDIsTheOneInTheCollectorsPIDNamespace(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40009)
		ns.Listen("127.0.0.1:80")
		// The shell is process 1. It connects once the hooks are attached.
		const script = `"$@" &
			until [ "$(cat /proc/$!/fdinfo/* 2>/dev/null | grep -c link_id)" -ge 10 ]; do sleep 0.05; done
			for _ in {1..10}; do exec 3<>/dev/tcp/127.0.0.1/80; exec 3>&-; done
			kill $!; wait $!`
		r := decode[report.Report](ns, check(ns).through("unshare", "--pid", "--kill-child", "--mount-proc", "bash", "-c", script, "bash").exits(2))
		if culprits := r.Findings[0].Processes; len(culprits) != 1 || culprits[0].Connects != 10 || culprits[0].PID == nil || *culprits[0].PID != 1 {
			ns.Error(show(r.Findings))
		}
	})
}
