package balance

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/ports"
)

const rangePath = "/proc/sys/net/ipv4/ip_local_port_range"

// files belong to the namespace that they were opened in, so using them needs no visit to it.
type files struct {
	portRange, sockstat, snmp *os.File
	buffer                    []byte
}

func openFiles() (*files, error) {
	f := &files{buffer: make([]byte, 8192)}
	var err error
	if f.portRange, err = openRange(); err == nil {
		f.sockstat, err = os.Open(kernel.NetDirectory + "sockstat")
	}
	if err == nil {
		f.snmp, err = os.Open(kernel.NetDirectory + "snmp")
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func openRange() (*os.File, error) {
	file, err := os.OpenFile(rangePath, os.O_RDWR, 0)
	switch {
	case errors.Is(err, unix.EROFS):
		return nil, fmt.Errorf("can't change %s, because /proc/sys is read-only here. A container must be privileged; "+
			"with the package, use `systemctl enable --now portgauge-balance` instead of --balance", kernel.PortRange)
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("can't change %s: that needs root, or CAP_NET_ADMIN", kernel.PortRange)
	}
	return file, err
}

func (f *files) close() {
	f.portRange.Close()
	f.sockstat.Close()
	f.snmp.Close()
}

// read takes one system call, where File.ReadAt would take a second to find the end.
func (f *files) read(file *os.File) (string, error) {
	length, err := unix.Pread(int(file.Fd()), f.buffer, 0)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", file.Name(), err)
	}
	return string(f.buffer[:length]), nil
}

func (f *files) readRange() (ports.Range, error) {
	text, err := f.read(f.portRange)
	if err != nil {
		return ports.Range{}, err
	}
	return ports.ParseRange(text)
}

// errSetByOther means that the range is not what the balancer left it at.
var errSetByOther = errors.New("someone else set the range")

// replaceRange writes only if the range is still the expected one. The kernel has no
// compare-and-swap for a sysctl, so the write follows the read as closely as it can.
func (f *files) replaceRange(expected, wanted ports.Range) error {
	text := []byte(wanted.String())
	found, err := f.readRange()
	switch {
	case err != nil:
		return err
	case found != expected:
		return fmt.Errorf("%w to %d-%d", errSetByOther, found.Low, found.High)
	case found != wanted:
		_, err = f.portRange.WriteAt(text, 0)
	}
	return err
}

// countSockets counts those of every kind, and TIME_WAIT.
func (f *files) countSockets() (int, error) {
	text, err := f.read(f.sockstat)
	return kernel.CountSockets(text), err
}

// countConnects counts every TCP connect that got a port since the namespace was made.
func (f *files) countConnects() (int64, error) {
	text, err := f.read(f.snmp)
	if err != nil {
		return 0, err
	}
	// A line of names comes first, and then one of values.
	_, text, _ = strings.Cut(text, "\nTcp:")
	names, text, _ := strings.Cut(text, "\nTcp:")
	values, _, _ := strings.Cut(text, "\n")
	column, cells := slices.Index(strings.Fields(names), "ActiveOpens"), strings.Fields(values)
	if column < 0 || column >= len(cells) {
		return 0, fmt.Errorf("%s has no ActiveOpens", f.snmp.Name())
	}
	return strconv.ParseInt(cells[column], 10, 64)
}

// bindName holds an abstract socket's name in this thread's namespace, until it is closed.
func bindName(name string) (io.Closer, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	if err := unix.Bind(fd, &unix.SockaddrUnix{Name: name}); err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("binding %s: %w", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}
