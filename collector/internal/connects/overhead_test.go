package connects

import (
	"bufio"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
)

const warmUp, connectsPerRound = 100, 500

// BenchmarkOverhead is `make bench-connects`, which gives it a network namespace and a cgroup.
func BenchmarkOverhead(b *testing.B) {
	const rounds = 200
	if os.Getenv("PRIVATE_NETWORK") == "" || os.Getenv("PORTGAUGE_CGROUP") == "" {
		fmt.Println("Watching connects: not measured, as it needs root, a network namespace and cgroup v2.")
		return
	}
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	server := netip.MustParseAddrPort("127.0.0.1:80")
	listener, err := blocking.Listen(server)
	check(err)
	connectAndClose := func() {
		client, err := blocking.Dial(server)
		check(err)
		accepted, err := listener.Accept()
		check(err)
		client.Reset() // leaves no TIME_WAIT, whose slow search would dwarf the hooks
		accepted.Close()
	}
	cgroup, err := os.Open(os.Getenv("PORTGAUGE_CGROUP"))
	check(err)
	w, err := Watch(Options{Cgroup: cgroup.Name()})
	check(err)
	defer w.Close()
	w.detach()
	runtime.GC()
	runtime.LockOSThread() // for the thread's CPU clock

	fmt.Println("Watching connects: CPU time added to a loopback connect-and-close. Target: at most 2 µs.")
	check(compare("portgauge", rounds, connectAndClose, func() (func(), error) { return w.detach, w.attach(cgroup) }))
	sample, err := w.Drain()
	check(err)
	if timed, made := sample.Host.Handshake.Count, uint64(rounds*(warmUp+connectsPerRound)); timed != made {
		b.Fatalf("the hooks timed %d of %d connects", timed, made)
	}
	// What the kernel takes to call the hooks, which no change to their code could save.
	empty := &Watcher{}
	empty.hooks.hooksPrograms, err = emptyPrograms()
	check(err)
	defer empty.hooks.hooksPrograms.Close()
	check(compare("empty hooks", rounds, connectAndClose, func() (func(), error) { return empty.detach, empty.attach(cgroup) }))
	if err := compare("tcpconnlat", rounds/10, connectAndClose, tcpconnlat); err != nil {
		fmt.Println("  tcpconnlat   does not run here:", err)
	}
}

func emptyPrograms() (programs hooksPrograms, err error) {
	spec, err := loadHooks()
	if err != nil {
		return programs, err
	}
	for _, program := range spec.Programs {
		carryOn := int32(1)
		if program.Type == ebpf.Tracing {
			carryOn = 0
		}
		program.Instructions = asm.Instructions{asm.Mov.Imm(asm.R0, carryOn), asm.Return()}
	}
	err = spec.LoadAndAssign(&programs, nil)
	return programs, err
}

// compare takes turns without and with a watcher, so that a change in the machine's load hits both.
func compare(name string, rounds int, work func(), start func() (stop func(), err error)) error {
	var bare, added []float64
	for range rounds {
		without := microsecondsEach(work)
		stop, err := start()
		if err != nil {
			return err
		}
		bare, added = append(bare, without), append(added, microsecondsEach(work)-without)
		stop()
	}
	slices.Sort(bare)
	slices.Sort(added)
	fmt.Printf("  %-11s  %.2f µs, %.1f%% of %.1f µs with no hooks (median of %d rounds; quartiles %.2f and %.2f µs)\n",
		name, added[rounds/2], 100*added[rounds/2]/bare[rounds/2], bare[rounds/2], rounds, added[rounds/4], added[3*rounds/4])
	return nil
}

func microsecondsEach(work func()) float64 {
	for range warmUp {
		work()
	}
	start := cpuTime()
	for range connectsPerRound {
		work()
	}
	return (cpuTime() - start).Seconds() * 1e6 / connectsPerRound
}

func cpuTime() time.Duration {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}

// tcpconnlat's own process prints a line for each connect. That time is not counted against it.
func tcpconnlat() (stop func(), err error) {
	peer := exec.Command("stdbuf", "-oL", "tcpconnlat", "--pid", strconv.Itoa(os.Getpid()))
	var complaint strings.Builder
	peer.Stderr = &complaint
	output, err := peer.StdoutPipe()
	if err == nil {
		err = peer.Start()
	}
	if err != nil {
		return nil, err
	}
	// It prints its heading once it has attached.
	lines := bufio.NewScanner(output)
	if !lines.Scan() {
		peer.Wait()
		firstLine, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, errors.New(firstLine)
	}
	go func() {
		for lines.Scan() {
		}
	}()
	return func() {
		peer.Process.Kill()
		peer.Wait()
	}, nil
}
