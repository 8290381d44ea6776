package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/human"
)

var destination = netip.MustParseAddrPort("127.0.0.1:80")

// A PortRange includes both its ends.
type PortRange struct {
	Low  int `json:"low"`
	High int `json:"high"`
}

func rangeOf(ports int) PortRange { return PortRange{Low: 65536 - ports, High: 65535} }

func (r PortRange) size() int { return r.High - r.Low + 1 }

// A strategy is a way for a program to get a port.
type strategy struct {
	name, label string
	group       string // the panel of the plot
	udp         bool
	retries     int
	balanced    bool // a balancer runs beside it
	dial        func(nth int) (blocking.Socket, error)
}

const (
	defaultStrategy    = "default"
	twoSources         = "sources-2"
	randomBind         = "random-bind"
	wholeRange         = "range-whole"
	balanced           = "balanced"
	windowStrategyName = "range-%d"
)

var windows = []int{500, 1000, 5000, 10000}

func strategies(ports PortRange) []strategy {
	const plain, ranges, others = "Source addresses", "IP_LOCAL_PORT_RANGE", "Other ways"
	unchanged := func(int) (blocking.Socket, error) { return blocking.Dial(destination) }
	all := []strategy{{name: defaultStrategy, label: "default", group: plain, dial: unchanged}}
	for i, label := range []string{"1 source address", "2 source addresses", "3 source addresses"} {
		all = append(all, strategy{name: fmt.Sprint("sources-", i+1), label: label, group: plain, dial: func(nth int) (blocking.Socket, error) {
			return dialFrom(unix.SOCK_STREAM, source(nth%(i+1), 0), blocking.BindNoPort)
		}})
	}
	for _, width := range windows {
		if width < ports.size() {
			all = append(all, strategy{name: fmt.Sprintf(windowStrategyName, width), label: "window of " + human.Number(width), group: ranges, dial: inWindow(ports, width)})
		}
	}
	return append(all,
		strategy{name: wholeRange, label: "whole range", group: ranges, dial: inWindow(ports, ports.size())},
		strategy{name: balanced, label: fmt.Sprintf("balanced, to %d%%", balancedPercent), group: others, balanced: true, dial: unchanged},
		strategy{name: randomBind, label: "random bind()", group: others, retries: 11, dial: func(int) (blocking.Socket, error) {
			return dialFrom(unix.SOCK_STREAM, source(0, ports.Low+rand.IntN(ports.size())), blocking.ReuseAddress)
		}},
		strategy{name: "udp", label: "UDP", group: others, udp: true, dial: func(int) (blocking.Socket, error) {
			return dialFrom(unix.SOCK_DGRAM, source(0, 0))
		}},
	)
}

func source(index, port int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 1, byte(1 + index)}), uint16(port))
}

func dialFrom(kind int, from netip.AddrPort, options ...blocking.Option) (blocking.Socket, error) {
	socket, err := blocking.Open(kind, from.Addr(), options...)
	if err != nil {
		return -1, err
	}
	if err = socket.Bind(from); err == nil {
		err = socket.Connect(destination)
	}
	if err != nil {
		socket.Close()
	}
	return socket, err
}

// inWindow confines each connect to a window at a random place in the range.
func inWindow(ports PortRange, width int) func(int) (blocking.Socket, error) {
	return func(int) (blocking.Socket, error) {
		low := ports.Low + rand.IntN(ports.size()-width+1)
		window := int32(uint32(low) | uint32(low+width-1)<<16)
		return blocking.Dial(destination, blocking.Option{Level: unix.IPPROTO_IP, Name: unix.IP_LOCAL_PORT_RANGE, Value: int(window)})
	}
}

func foundNoPort(err error) bool {
	return errors.Is(err, unix.EADDRNOTAVAIL) || errors.Is(err, unix.EADDRINUSE) || errors.Is(err, unix.EAGAIN)
}
