package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Mark is loopback's MTU in a sandbox, a number that nobody would choose. A collector on the host skips a
// namespace that has it. The connect hooks can read it too, and setting it needs no root outside the namespace.
const Mark = 65171

const usualMTU = 65536

// processName is what ps and a drill's findings call the process.
const processName = "portgauge-lab"

// IsMarked says whether this thread is in a sandbox.
func IsMarked() bool {
	mtu, err := onLoopback(unix.SIOCGIFMTU, func(*unix.Ifreq) {})
	return err == nil && mtu.Uint32() == Mark
}

func mark() error {
	setProcessName(processName)
	return setMTU(Mark)
}

// Unmark lets collectors watch the namespace like any other, and names the process.
func (*Sandbox) Unmark(name string) error {
	setProcessName(name)
	return setMTU(usualMTU)
}

// setProcessName changes the name that ps and the connect hooks see, for every thread.
func setProcessName(name string) {
	threads, _ := filepath.Glob("/proc/self/task/*/comm")
	for _, thread := range threads {
		os.WriteFile(thread, []byte(name), 0) // a thread may have ended
	}
}
