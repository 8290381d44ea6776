package main

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strconv"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/sandbox"
)

// perHolder stays well within a limit of 20,000 open files, and keeps each pool out of trouble.
const perHolder = 15_000

// Where a holder's connections go.
const (
	oneDestination       = "one"
	distinctDestinations = "distinct"
	ownNamespace         = "namespace"
)

// holders are child processes that hold both ends of many connections.
type holders struct {
	children []*exec.Cmd
	inputs   []io.Closer
	sockets  int
}

func (h *holders) growTo(sockets int, mode string) {
	for h.sockets < sockets {
		h.start(min(perHolder, sockets-h.sockets), mode)
	}
}

func (h *holders) addNamespaces(count, sockets int) {
	for range count {
		h.start(sockets, ownNamespace)
	}
}

func (h *holders) start(sockets int, mode string) {
	child := sandbox.Command(context.Background(), "hold", mode, fmt.Sprint(len(h.children)), fmt.Sprint(sockets))
	if mode != ownNamespace {
		child.SysProcAttr.Cloneflags = 0
	}
	child.Stderr = os.Stderr
	input, err := child.StdinPipe()
	must(err)
	ready, err := child.StdoutPipe()
	must(err)
	must(child.Start())
	_, err = ready.Read(make([]byte, 1))
	must(err)
	h.children, h.inputs, h.sockets = append(h.children, child), append(h.inputs, input), h.sockets+sockets
}

func (h *holders) release() {
	for _, input := range h.inputs {
		input.Close()
	}
	for _, child := range h.children {
		must(child.Wait())
	}
	*h = holders{}
}

// hold is a holder's whole life.
func hold(args []string) {
	mode := args[0]
	index, _ := strconv.Atoi(args[1])
	sockets, _ := strconv.Atoi(args[2])
	if mode == ownNamespace {
		box, err := sandbox.Enter()
		must(err)
		must(box.Unmark("holder"))
	}
	port := uint16(1000 + index)
	listener, err := blocking.Listen(netip.AddrPortFrom(netip.IPv4Unspecified(), port))
	must(err)
	for address := netip.MustParseAddr("127.1.0.0"); sockets > 0; sockets -= 2 {
		if mode == distinctDestinations {
			address = address.Next()
		}
		client, err := blocking.Dial(netip.AddrPortFrom(address, port))
		must(err)
		// A reset leaves no TIME_WAIT behind for the next row to count.
		defer client.Reset()
		_, err = listener.Accept()
		must(err)
	}
	fmt.Println()
	io.Copy(io.Discard, os.Stdin)
}
