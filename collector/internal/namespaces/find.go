// Package namespaces finds the host's network namespaces, names them, and runs code inside them.
package namespaces

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/workload"
)

// A Namespace is a network namespace.
type Namespace struct {
	ID    uint64 // what connects are counted under
	Inode uint64 // the kernel reuses it as soon as the namespace is gone
	Own   bool
	PIDs  []int  // rising; none if only a mount keeps it
	Mount string // its file under /run/netns, if it has one
}

// ErrHidden means that some namespaces may have been missed.
var ErrHidden = errors.New("needs root, or CAP_SYS_ADMIN and CAP_SYS_PTRACE")

// Find lists this process's namespace, and then with others set, the rest. With
// ErrHidden it still returns what it found.
func Find(others bool) ([]*Namespace, error) {
	own := &Namespace{Own: true}
	own.Inode, _ = inodeOf("/proc/thread-self/ns/net")
	own.ID = own.Inode
	found := []*Namespace{own}
	byInode := map[uint64]*Namespace{own.Inode: own}
	var hidden error
	note := func(path string) *Namespace {
		inode, err := inodeOf(path)
		if others && errors.Is(err, os.ErrPermission) {
			hidden = ErrHidden
		}
		if err == nil && others && byInode[inode] == nil {
			byInode[inode] = &Namespace{ID: inode, Inode: inode}
			found = append(found, byInode[inode])
		}
		if err != nil || byInode[inode] == nil {
			return new(Namespace)
		}
		return byInode[inode]
	}

	for _, pid := range Processes() {
		namespace := note(fileOf(pid))
		namespace.PIDs = append(namespace.PIDs, pid)
	}
	if !others {
		return found, nil
	}
	for _, root := range workload.HostRoots {
		mounts, _ := filepath.Glob(filepath.Join(root, "run/netns/*"))
		for _, mount := range mounts {
			if !isNamespace(mount) {
				continue
			}
			if namespace := note(mount); namespace.Mount == "" {
				namespace.Mount = mount
			}
		}
	}
	return found, hidden
}

// Processes lists every process id, rising.
func Processes() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

func fileOf(pid int) string { return "/proc/" + strconv.Itoa(pid) + "/ns/net" }

func inodeOf(path string) (uint64, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return stat.Ino, err
}

// isNamespace is false for the empty file that an unmounted namespace leaves.
func isNamespace(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Type == unix.NSFS_MAGIC
}
