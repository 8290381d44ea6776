package sockets

//go:generate go run github.com/cilium/ebpf/cmd/bpf2go -target bpfel -no-global-types tcp iterator.bpf.c

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/rlimit"
	"golang.org/x/sys/unix"
)

// The flags and size of struct row.
const (
	rowIPv4 = 1 << iota
	rowIPv6Only
	rowOnDevice
	rowTouchedByBind
	rowHadTimestamps
	rowAskedForPort
	rowReusesAddress

	rowSize = 52
)

type iterator struct {
	link  *link.Iter
	jiffy time.Duration
}

func loadIterator() (*iterator, error) {
	if strconv.IntSize != 64 {
		return nil, errors.New("needs a 64-bit system")
	}
	// The coarse clock moves once a jiffy.
	var jiffy unix.Timespec
	if err := unix.ClockGetres(unix.CLOCK_MONOTONIC_COARSE, &jiffy); err != nil {
		return nil, err
	}
	rlimit.RemoveMemlock() // matters before Linux 5.11 alone, and then the load says so
	var objects tcpObjects
	if err := loadTcpObjects(&objects, nil); errors.Is(err, os.ErrPermission) {
		return nil, errors.New("needs root, or CAP_BPF and CAP_PERFMON")
	} else if err != nil {
		return nil, fmt.Errorf("needs Linux 5.9 or later, with BTF (%w)", err)
	}
	defer objects.Close()
	attached, err := link.AttachIter(link.IterOptions{Program: objects.PortgaugeTcp})
	if err != nil {
		return nil, fmt.Errorf("attaching the socket iterator: %w", err)
	}
	return &iterator{link: attached, jiffy: time.Duration(jiffy.Nano())}, nil
}

func (it *iterator) close() { it.link.Close() }

func (it *iterator) read(buffer []byte, visit func(*Socket)) error {
	rows, err := it.link.Open()
	if err != nil {
		return err
	}
	defer rows.Close()
	return decodeRows(rows, buffer, it.jiffy, visit)
}

func decodeRows(rows io.Reader, buffer []byte, jiffy time.Duration, visit func(*Socket)) error {
	buffer = buffer[:len(buffer)/rowSize*rowSize]
	var socket Socket
	for {
		length, err := io.ReadFull(rows, buffer)
		for row := buffer[:length]; len(row) >= rowSize; row = row[rowSize:] {
			socket = decodeRow(row, jiffy)
			visit(&socket)
		}
		if (err == io.EOF || err == io.ErrUnexpectedEOF) && length%rowSize == 0 {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func decodeRow(row []byte, jiffy time.Duration) Socket {
	flags, backlog := row[37], int(native.Uint32(row[48:]))
	socket := Socket{
		Protocol:      TCP,
		State:         State(row[36]),
		Source:        address(flags&rowIPv4 != 0, row, native.Uint16(row[32:])),
		Destination:   address(flags&rowIPv4 != 0, row[16:], native.Uint16(row[34:])),
		IPv6Only:      flags&rowIPv6Only != 0,
		OnDevice:      flags&rowOnDevice != 0,
		TouchedByBind: flags&rowTouchedByBind != 0,
		HadTimestamps: flags&rowHadTimestamps != 0,
		ReusesAddress: flags&rowReusesAddress != 0,
		Retransmits:   int(row[38]),
	}
	switch socket.State {
	case TimeWait:
		socket.Age = age(time.Duration(int32(native.Uint32(row[40:]))) * jiffy)
	case Listen:
		socket.Queue, socket.Backlog = int(native.Uint32(row[44:])), backlog
		socket.KernelsChoice = flags&rowAskedForPort == 0
	default:
		socket.Accepted = backlog != 0
	}
	return socket
}
