package sockets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/kernel"
)

// From linux/inet_diag.h and net/tcp_states.h.
const (
	tcpDiagGetSock    = 18
	attributeIPv6Only = 11
	requestState      = 12
	idleBoundState    = 1 << 13
	everyState        = 1<<14 - 1
	socketIDSize      = 48
	diagMessageSize   = 72
)

// bufferSize is the most that netlink_dump or bpf_seq_read hands over at once.
const bufferSize = 32 << 10

var (
	errNoDiag    = errors.New("no sock_diag")
	errMalformed = errors.New("malformed netlink message")
	native       = binary.NativeEndian
)

// dump goes on while visit returns true. Only a TCP dump, which is one request, may be stopped so.
func dump(protocol Protocol, states uint32, buffer []byte, visit func(*Socket) bool) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoDiag, err)
	}
	defer unix.Close(fd)

	visited := false
	noting := func(socket *Socket) bool {
		visited = true
		return visit(socket)
	}
	for _, request := range requests(protocol, states) {
		err := exchange(fd, request, protocol, buffer, noting)
		if _, refused := errors.AsType[unix.Errno](err); refused && !visited {
			return fmt.Errorf("%w: %w", errNoDiag, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// toTheEnd makes a visit that never stops a dump.
func toTheEnd(visit func(*Socket)) func(*Socket) bool {
	return func(socket *Socket) bool {
		visit(socket)
		return true
	}
}

func netlinkMessage(kind, flags uint16, body []byte) []byte {
	header := make([]byte, unix.NLMSG_HDRLEN)
	native.PutUint32(header, uint32(len(header)+len(body)))
	native.PutUint16(header[4:], kind)
	native.PutUint16(header[6:], flags)
	return append(header, body...)
}

func requests(protocol Protocol, states uint32) [][]byte {
	const dumpRequest = unix.NLM_F_REQUEST | unix.NLM_F_DUMP
	if protocol == TCP {
		// Only the older request, struct inet_diag_req, covers both families in one walk of the table.
		body := make([]byte, 4+socketIDSize+8)
		native.PutUint32(body[4+socketIDSize:], states)
		return [][]byte{netlinkMessage(tcpDiagGetSock, dumpRequest, body)}
	}
	var both [][]byte
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		body := make([]byte, 8+socketIDSize)
		body[0], body[1] = family, unix.IPPROTO_UDP
		native.PutUint32(body[4:], states)
		both = append(both, netlinkMessage(unix.SOCK_DIAG_BY_FAMILY, dumpRequest, body))
	}
	return both
}

// exchange never waits: the kernel queues each part of a dump during the call
// before. Nor can the buffer overrun, but a failed allocation is ENOBUFS all the same.
func exchange(fd int, request []byte, protocol Protocol, buffer []byte, visit func(*Socket) bool) error {
	if err := unix.Sendto(fd, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return os.NewSyscallError("sendto", err)
	}
	for {
		length, sender, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT|unix.MSG_TRUNC)
		if err != nil {
			return os.NewSyscallError("recvfrom", err)
		}
		if from, ok := sender.(*unix.SockaddrNetlink); !ok || from.Pid != 0 {
			continue // not the kernel
		}
		if length > len(buffer) {
			return fmt.Errorf("a netlink message of %d bytes was cut short", length)
		}
		if done, err := decodeDatagram(buffer[:length], protocol, visit); done || err != nil {
			return err
		}
	}
}

func decodeDatagram(data []byte, protocol Protocol, visit func(*Socket) bool) (done bool, err error) {
	var socket Socket
	for len(data) > 0 {
		if len(data) < unix.NLMSG_HDRLEN {
			return false, errMalformed
		}
		length, kind, flags := native.Uint32(data), native.Uint16(data[4:]), native.Uint16(data[6:])
		if length < unix.NLMSG_HDRLEN || length > uint32(len(data)) {
			return false, errMalformed
		}
		if flags&unix.NLM_F_DUMP_INTR != 0 {
			return false, errors.New("the dump was interrupted")
		}
		body := data[unix.NLMSG_HDRLEN:length]
		switch kind {
		case unix.NLMSG_DONE, unix.NLMSG_ERROR:
			// A dump that fails, say for want of udp_diag, ends in an ordinary NLMSG_DONE with the error in it.
			if len(body) >= 4 && int32(native.Uint32(body)) < 0 {
				return true, unix.Errno(-int32(native.Uint32(body)))
			}
			return true, nil
		case tcpDiagGetSock, unix.SOCK_DIAG_BY_FAMILY:
			if len(body) < diagMessageSize {
				return false, errMalformed
			}
			if socket = decodeMessage(body, protocol); !visit(&socket) {
				return true, nil
			}
		}
		data = data[min(aligned(int(length)), len(data)):]
	}
	return false, nil
}

// decodeMessage reads a struct inet_diag_msg.
func decodeMessage(body []byte, protocol Protocol) Socket {
	ipv4 := body[0] == unix.AF_INET
	socket := Socket{
		Protocol:    protocol,
		State:       State(body[1]),
		Retransmits: int(body[3]),
		Source:      address(ipv4, body[8:], binary.BigEndian.Uint16(body[4:])),
		Destination: address(ipv4, body[24:], binary.BigEndian.Uint16(body[6:])),
		OnDevice:    native.Uint32(body[40:]) != 0,
		Inode:       native.Uint32(body[68:]),
	}
	switch socket.State {
	case TimeWait:
		socket.Age = age(time.Duration(native.Uint32(body[52:])) * time.Millisecond)
	case Established:
		socket.AwaitsReply = awaitsReply(attribute(body[diagMessageSize:], attributeInfo))
	case Listen:
		socket.Queue, socket.Backlog = int(native.Uint32(body[56:])), int(native.Uint32(body[60:]))
	}
	if !ipv4 && (socket.State == Listen || socket.State == Idle) {
		flag := attribute(body[diagMessageSize:], attributeIPv6Only)
		socket.IPv6Only = len(flag) > 0 && flag[0] != 0
	}
	return socket
}

func attribute(attributes []byte, wanted uint16) []byte {
	for len(attributes) > unix.NLA_HDRLEN {
		length := int(native.Uint16(attributes))
		if native.Uint16(attributes[2:]) == wanted {
			return attributes[unix.NLA_HDRLEN:min(max(length, unix.NLA_HDRLEN), len(attributes))]
		}
		attributes = attributes[min(aligned(max(length, unix.NLA_HDRLEN)), len(attributes)):]
	}
	return nil
}

func aligned(length int) int { return (length + 3) &^ 3 }

// age tells how long a socket has been in TIME_WAIT from the time that it has left.
func age(left time.Duration) time.Duration {
	return kernel.TimeWaitLength - min(max(left, 0), kernel.TimeWaitLength)
}
