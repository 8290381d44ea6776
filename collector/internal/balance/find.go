package balance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"portgauge/collector/internal/namespaces"
)

// A search for namespaces reads every process's, so the time until the next grows with their number.
const (
	soonestFind      = 2 * time.Second
	findPerProcess   = 10 * time.Millisecond
	findPerNamespace = 100 * time.Millisecond
)

// findTargets keeps what is known of the namespaces that are still there.
func (b *Balancer) findTargets(now time.Time) {
	found, err := namespaces.Find(b.options.Others)
	if err != nil && !b.hidden {
		b.options.Log.Warn("can't see every namespace", "reason", err)
	}
	b.hidden = err != nil
	members, _ := processesIn(b.options.Cgroup) // a cgroup that is gone has none
	known, wait := b.targets, time.Duration(0)
	b.targets = map[uint64]*target{}
	for _, namespace := range found {
		wait += findPerNamespace + findPerProcess*time.Duration(len(namespace.PIDs))
		outside := b.options.Cgroup != "" && !slices.ContainsFunc(namespace.PIDs, func(pid int) bool { return members[pid] })
		if !namespace.Own && (namespace.Sandbox || outside) {
			continue
		}
		t := known[namespace.ID]
		if t == nil {
			t = &target{log: b.options.Log.With("namespace", namespace.Identify().Name)}
		}
		t.namespace, b.targets[namespace.ID] = namespace, t
		delete(known, namespace.ID)
	}
	for _, t := range known {
		t.release("the namespace is no longer watched")
	}
	b.findAt = now.Add(max(soonestFind, wait))
}

// processesIn lists those of a cgroup and of the cgroups below it. "" has none.
func processesIn(cgroup string) (map[int]bool, error) {
	if cgroup == "" {
		return nil, nil
	}
	if _, err := os.Stat(filepath.Join(cgroup, "cgroup.controllers")); err != nil {
		return nil, fmt.Errorf("--cgroup: %s is not a cgroup v2 directory", cgroup)
	}
	members := map[int]bool{}
	// A cgroup may end during the walk, and then has no processes.
	return members, fs.WalkDir(os.DirFS(cgroup), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			text, _ := os.ReadFile(filepath.Join(cgroup, path, "cgroup.procs"))
			for word := range strings.FieldsSeq(string(text)) {
				pid, _ := strconv.Atoi(word)
				members[pid] = true
			}
		}
		return nil
	})
}
