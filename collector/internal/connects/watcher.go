// Package connects counts and times the TCP connects of unmodified programs,
// with eBPF hooks that add them up in the kernel.
package connects

//go:generate go run github.com/cilium/ebpf/cmd/bpf2go -target bpfel hooks hooks.bpf.c

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/rlimit"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/histogram"
)

// initialPIDNamespace is the kernel's PROC_PID_INIT_INO.
const initialPIDNamespace = 0xEFFFFFFC

// Options say whose connects count.
type Options struct {
	Cgroup       string // a cgroup v2 directory, and those below it; empty for the whole host
	OwnNamespace bool   // only this process's network namespace
}

// A Watcher holds the hooks. Nothing is pinned, so they go when the process
// does, however it ends. It is not safe for concurrent use.
type Watcher struct {
	hooks      hooksObjects
	links      []link.Link
	barrier    barrier
	generation uint8
	callers    callers
}

// Watch attaches the hooks. Its error says what to grant, or what the kernel lacks.
func Watch(options Options) (*Watcher, error) {
	cgroup, err := openCgroup(options.Cgroup)
	if err != nil {
		return nil, err
	}
	defer cgroup.Close()
	w := &Watcher{callers: callers{cgroupRoot: cgroupMount(cgroup.Name())}}
	if err = w.load(options, cgroup); err == nil {
		err = w.attach(cgroup)
	}
	if err != nil {
		w.Close()
		return nil, explain(err)
	}
	return w, nil
}

// Close detaches the hooks.
func (w *Watcher) Close() {
	w.detach()
	w.hooks.Close()
	w.barrier.close()
}

func (w *Watcher) load(options Options, cgroup *os.File) error {
	// Only a kernel that still charges maps to this limit minds a failure, and loading then says so.
	_ = rlimit.RemoveMemlock()
	spec, err := configure(options)
	if err != nil {
		return err
	}
	if err := w.barrier.open(); err != nil {
		return err
	}
	var hooks hooksObjects
	if err := spec.LoadAndAssign(&hooks, nil); err != nil {
		return err
	}
	w.hooks = hooks
	return hooks.Cgroup.Put(uint32(0), uint32(cgroup.Fd()))
}

func (w *Watcher) attach(cgroup *os.File) error {
	// A link and no fallback: the older way of attaching would outlive a killed process.
	onPort, err := link.AttachRawLink(link.RawLinkOptions{Target: int(cgroup.Fd()), Program: w.hooks.OnPort, Attach: ebpf.AttachCGroupSockOps})
	if err != nil {
		return fmt.Errorf("attaching to %s: %w", cgroup.Name(), err)
	}
	w.links = append(w.links, onPort)
	for _, program := range []*ebpf.Program{w.hooks.OnState, w.hooks.OnMissedState} {
		attached, err := link.AttachTracing(link.TracingOptions{Program: program})
		if err != nil {
			return fmt.Errorf("attaching to the tracepoint: %w", err)
		}
		w.links = append(w.links, attached)
	}
	return nil
}

func (w *Watcher) detach() {
	for _, each := range slices.Backward(w.links) {
		each.Close()
	}
	w.links = nil
}

func configure(options Options) (*ebpf.CollectionSpec, error) {
	spec, err := loadHooks()
	if err != nil {
		return nil, err
	}
	var settings hooksVariableSpecs
	var network, pids unix.Stat_t
	if err := errors.Join(spec.Assign(&settings), unix.Stat("/proc/self/ns/net", &network), unix.Stat("/proc/self/ns/pid", &pids)); err != nil {
		return nil, err
	}
	if !options.OwnNamespace {
		network.Ino = 0
	}
	if pids.Ino == initialPIDNamespace {
		pids.Ino = 0
	}
	var edges [256]uint64
	for bucket := range edges {
		edges[bucket] = uint64(histogram.Edge(bucket))
	}
	return spec, errors.Join(
		settings.BucketEdges.Set(edges),
		settings.OnlyNamespace.Set(uint32(network.Ino)),
		settings.OnlyCgroup.Set(options.Cgroup != ""),
		// The kernel's own dev_t is laid out differently from stat's.
		settings.PidNamespaceDevice.Set(uint64(unix.Major(pids.Dev)<<20|unix.Minor(pids.Dev))),
		settings.PidNamespaceInode.Set(pids.Ino),
	)
}
