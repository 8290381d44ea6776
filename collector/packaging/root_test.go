//go:build dist

// Package packaging tests what `make dist` wrote, as a user would install it.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
)

const checkout = "../.."

// A root is a throwaway copy of this machine's system: what is written there
// goes to memory, and no systemd runs there. Its /tmp/work holds the packages.
type root struct {
	*nstest.Namespace
	path string
}

func inRoot(t *testing.T, body func(root)) {
	nstest.Need(t, "dpkg", "setpriv", "unshare")
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PrivateMounts()
		scratch, err := os.MkdirTemp("", "portgauge-root-")
		ns.Check(err)
		// Not RemoveAll, which would walk into the mounts.
		defer os.Remove(scratch)
		ns.Check(unix.Mount("tmpfs", scratch, "tmpfs", 0, ""))
		defer unix.Unmount(scratch, unix.MNT_DETACH)
		for _, name := range []string{"upper", "work", "root"} {
			ns.Check(os.Mkdir(filepath.Join(scratch, name), 0o755))
		}

		r := root{ns, filepath.Join(scratch, "root")}
		if err := unix.Mount("overlay", r.path, "overlay", 0, "lowerdir=/,upperdir="+scratch+"/upper,workdir="+scratch+"/work"); err != nil {
			nstest.Skip(ns, "needs overlayfs: %v", err)
		}
		for _, path := range []string{"/dev", "/proc", "/sys"} {
			ns.Check(unix.Mount(path, r.path+path, "", unix.MS_BIND|unix.MS_REC, ""))
		}
		for _, path := range []string{"/run", "/tmp"} {
			ns.Check(unix.Mount("tmpfs", r.path+path, "tmpfs", 0, ""))
		}
		ns.Check(os.CopyFS(r.path+"/tmp/work", os.DirFS(checkout+"/dist")))
		ns.Check(os.CopyFS(r.path+"/tmp/work", os.DirFS("testdata")))
		// This systemctl only takes notes. On a machine that has portgauge installed, the copy starts without it.
		r.sh(`chmod -R a+rX . && rm -f /usr/bin/systemctl /bin/systemctl
			printf '#!/bin/sh\necho "$@" >>/tmp/systemctl.log\n' >/usr/bin/systemctl && chmod +x /usr/bin/systemctl
			dpkg --purge portgauge && rm -rf /etc/portgauge && mkdir -p /run/systemd/system`)
		body(r)
	})
}

// sh runs a script there, among no processes but its own, and returns its standard output.
func (r root) sh(script string) string {
	r.Helper()
	unshare, _ := exec.LookPath("unshare")
	cmd := exec.Command(unshare, "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-euo", "pipefail", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: r.path}
	cmd.Dir = "/tmp/work"
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "PORTGAUGE_CGROUP=" + r.Cgroup, "DEB=" + built(r.T, "*_"+runtime.GOARCH+".deb")}
	var errors strings.Builder
	cmd.Stderr = &errors
	output, err := cmd.Output()
	if err != nil {
		r.Fatalf("%s\n%v\n%s%s", script, err, output, &errors)
	}
	return string(output)
}

// expect runs a script, whose output must hold each of wants.
func (r root) expect(script string, wants ...string) {
	r.Helper()
	output := r.sh(script)
	for _, want := range wants {
		if !strings.Contains(output, want) {
			r.Fatalf("%s\nprinted no %q:\n%s", script, want, output)
		}
	}
}

// built names the one file in dist/ that matches.
func built(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(checkout, "dist", pattern))
	if len(paths) != 1 {
		t.Fatalf("dist/%s matches %v", pattern, paths)
	}
	return filepath.Base(paths[0])
}

// excerpt gives what the pattern's group first matches in a file.
func excerpt(t *testing.T, path, pattern string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		t.Fatalf("%s has no %s: %v", path, pattern, err)
	}
	return string(match[1])
}

func unitValue(t *testing.T, name string) string {
	return excerpt(t, "linux/portgauge.service", `\n`+name+`=(.*)`)
}

// capabilityList spells capabilities as setpriv does.
func capabilityList(names []string) string {
	list := "-all"
	for _, name := range names {
		list += ",+" + strings.ToLower(strings.TrimPrefix(name, "CAP_"))
	}
	return list
}

// untilDelivered follows a command that starts a collector, and stops that once its panel has answered.
const untilDelivered = ` 2>/tmp/collector.log &
	timeout 60 sh -c 'until grep -qs "is taking reports" /tmp/collector.log; do sleep 0.05; done' || { cat /tmp/collector.log; exit 1; }
	kill $!; wait $!
`
