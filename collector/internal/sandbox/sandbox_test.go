package sandbox_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/sandbox"
)

func TestEnterRefusesANamespaceInUse(t *testing.T) {
	nstest.Run(t, func(*nstest.Namespace) {
		if _, err := sandbox.Enter(); err == nil || !strings.Contains(err.Error(), "lo is up") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestPortsRunOutInsideAndNotOutside(t *testing.T) {
	const setting = "/proc/sys/net/ipv4/ip_local_port_range"
	nstest.Run(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40009)
		server := ns.Listen("127.0.0.1:80")
		nstest.TimeWait(server.Hold(10))
		if _, err := blocking.Dial(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			t.Fatalf("the eleventh connect gave %v", err)
		}
		ns.PortRange(41000, 41009)
	})
	if outside, _ := os.ReadFile(setting); strings.Contains(string(outside), "41009") != (os.Getenv("NSTEST_INSIDE") != "") {
		t.Fatalf("the range here is %s", outside)
	}
}
