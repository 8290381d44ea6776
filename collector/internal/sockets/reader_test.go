package sockets

import (
	"fmt"
	"maps"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
)

// stage opens enough sockets of each kind for a dump of several parts, and says how many.
func stage(ns *nstest.Namespace) int {
	for _, address := range []string{"127.0.0.1:80", "[::1]:80", "[::ffff:127.0.0.1]:81"} {
		server := ns.Listen(address)
		server.Hold(120)
		nstest.TimeWait(server.Hold(30))
		ns.Bind(unix.SOCK_DGRAM, address)
	}
	return 3 * (1 + 2*120 + 30 + 1)
}

func listAll(ns *nstest.Namespace, read func(func(*Socket)) error) []string {
	ns.Helper()
	var lines []string
	listening := map[netip.AddrPort]bool{}
	ns.Check(read(func(s *Socket) {
		listening[s.Source] = listening[s.Source] || s.State == Listen
		if s.Protocol == TCP && s.Source.Port() < 100 && !listening[s.Source] {
			ns.Fatalf("%s came before its listener", s.Source)
		}
		lines = append(lines, fmt.Sprint(s.Protocol, s.State, s.Source, s.Destination))
	}))
	slices.Sort(lines)
	return lines
}

// forbidNetlink does to this thread what a strict RestrictAddressFamilies does.
func forbidNetlink(ns *nstest.Namespace) {
	runtime.LockOSThread()
	const load, equals, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_RET
	filter := []unix.SockFilter{
		{Code: load}, {Code: equals, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: 16}, {Code: equals, K: unix.AF_NETLINK, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		ns.Fatal(errno)
	}
}

func TestTheIteratorSockDiagAndProcAgree(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		count := stage(ns)
		reader := NewReader(kernel.Running())
		reader.LoadIterator()
		ns.Check(reader.IteratorError())
		var fromIterator []string
		nstest.Eventually(ns, "the closing is done", func() bool {
			fromIterator = listAll(ns, reader.All)
			return len(fromIterator) == count
		})
		if fromDiag := listAll(ns, reader.WithInodes); !slices.Equal(fromDiag, fromIterator) || reader.fromProc[TCP] || reader.fromProc[UDP] {
			ns.Errorf("sock_diag gave %d sockets of %d, or was refused: %v", len(fromDiag), count, reader.fromProc)
		}
		forbidNetlink(ns)
		if fromProc := listAll(ns, reader.WithInodes); !slices.Equal(fromProc, fromIterator) || reader.Sight().IdleBound {
			ns.Errorf("/proc gave %d sockets of %d, with %+v", len(fromProc), count, reader.Sight())
		}
	})
}

func TestEverySocketThatIsOnlyBoundIsListedAmongManyConnections(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		reader := NewReader(kernel.Running())
		reader.LoadIterator()
		ns.Check(reader.IteratorError())
		ns.Listen("127.0.0.1:80").Hold(400)
		for i := range 700 {
			ns.Bind(unix.SOCK_STREAM, []string{"127.0.0.1:0", "[::1]:0"}[i%2])
		}
		counts, want := map[State]int{}, map[State]int{Listen: 1, Established: 800}
		ns.Check(reader.All(func(s *Socket) { counts[s.State]++ }))
		if reader.Sight().IdleBound {
			want[Idle] = 700
		}
		if !maps.Equal(counts, want) {
			ns.Fatal(counts)
		}
	})
}

func TestWhatBindTouchedIsReadAnewInEachWalk(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		reader := NewReader(kernel.Running())
		reader.LoadIterator()
		ns.Check(reader.IteratorError())
		ns.PortRange(40000, 40000)
		first, second := ns.Listen("127.0.0.1:80"), ns.Listen("127.0.0.1:81")
		for _, bindsFirst := range []bool{false, true, false} {
			var held []nstest.Connection
			for _, server := range []*nstest.Server{first, second} {
				if bindsFirst {
					held = append(held, server.HoldFrom("127.0.0.1:40000", 1, blocking.ReuseAddress)...)
				} else {
					held = append(held, server.Hold(1)...)
				}
			}
			var touched []bool
			ns.Check(reader.All(func(s *Socket) {
				if s.Source.Port() == 40000 {
					touched = append(touched, s.TouchedByBind)
				}
			}))
			if !slices.Equal(touched, []bool{bindsFirst, bindsFirst}) {
				ns.Fatal(bindsFirst, touched)
			}
			nstest.Release(held)
		}
	})
}

func TestEachReaderTellsTheAgeOfTimeWait(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		reader := NewReader(kernel.Running())
		reader.LoadIterator()
		ns.Check(reader.IteratorError())
		nstest.TimeWait(ns.Listen("127.0.0.1:80").Hold(1))
		ageBy := func(read func(func(*Socket)) error) (age float64) {
			ns.Check(read(func(s *Socket) { age = max(age, s.Age.Seconds()) }))
			return age
		}
		nstest.Eventually(ns, "it is a second old", func() bool { return ageBy(reader.WithInodes) > 1 })
		first, byIterator := ageBy(reader.WithInodes), ageBy(reader.All)
		byProc := ageBy(func(visit func(*Socket)) error { return readProc(TCP, everyState, visit) })
		last := ageBy(reader.WithInodes)
		if min(byIterator, byProc) < first-0.02 || max(byIterator, byProc) > last+0.02 {
			ns.Fatalf("from %v to %v by sock_diag, but %v by the iterator and %v by /proc", first, last, byIterator, byProc)
		}
	})
}

func TestADumpThatDoesNotFitIsAnErrorAndNotAShortList(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		for range 10 {
			ns.Listen("127.0.0.1:0", blocking.ReuseAddress)
		}
		if err := dump(TCP, everyState, make([]byte, 256), func(*Socket) bool { return true }); err == nil {
			ns.Fatal("no error")
		}
	})
}
