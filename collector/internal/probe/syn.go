package probe

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"syscall"
	"time"

	"portgauge/collector/internal/blocking"

	"golang.org/x/sys/unix"
)

// CanSendSYN says what is missing, if this process may not use the SYN method.
func CanSendSYN() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.IPPROTO_TCP)
	if err != nil {
		return fmt.Errorf("a raw SYN needs root or CAP_NET_RAW: %w", err)
	}
	return unix.Close(fd)
}

// A synSocket sends SYNs to one address. No TCP socket expects the SYN-ACK,
// so the kernel resets it, and the server's program never hears of it.
type synSocket struct {
	raw *net.IPConn
	// Bound to the source port, so that a SYN can't be taken for part of another program's connection.
	holder blocking.Socket
	syn    segment
}

func openSYNSocket(to netip.AddrPort) (*synSocket, error) {
	network, wildcard := "ip6:6", netip.IPv6Unspecified()
	if to.Addr().Is4() {
		network, wildcard = "ip4:6", netip.IPv4Unspecified()
	}
	raw, err := net.DialIP(network, nil, &net.IPAddr{IP: to.Addr().AsSlice(), Zone: to.Addr().Zone()})
	if err != nil {
		return nil, err
	}
	holder, err := blocking.Open(unix.SOCK_STREAM, wildcard)
	if err != nil {
		raw.Close()
		return nil, err
	}
	s := &synSocket{raw: raw, holder: holder, syn: segment{to: to}}
	if err := s.takePort(wildcard); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *synSocket) takePort(wildcard netip.Addr) error {
	if err := s.holder.Bind(netip.AddrPortFrom(wildcard, 0)); err != nil {
		return err
	}
	port, err := s.holder.Port()
	if err != nil {
		return err
	}
	source, _ := netip.AddrFromSlice(s.raw.LocalAddr().(*net.IPAddr).IP)
	s.syn.from = netip.AddrPortFrom(source.Unmap(), port)
	socket, _ := s.raw.SyscallConn() // fails only for a nil connection
	closed := socket.Control(func(fd uintptr) { err = s.syn.listenForAnswer(int(fd)) })
	return cmp.Or(closed, err)
}

func (s *synSocket) close() {
	s.raw.Close()
	s.holder.Close()
}

// ask sends one SYN, and waits for its answer.
func (s *synSocket) ask(ctx context.Context) (time.Duration, error) {
	s.raw.SetDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { s.raw.SetDeadline(time.Now()) })()
	s.syn.sequence = rand.Uint32()
	start := time.Now()
	if _, err := s.raw.Write(s.syn.encode()); err != nil {
		return 0, err
	}
	var outcome error
	socket, _ := s.raw.SyscallConn()
	err := socket.Read(func(fd uintptr) (done bool) {
		done, outcome = s.syn.receive(int(fd))
		return done
	})
	return time.Since(start), cmp.Or(err, outcome)
}

// listenForAnswer asks for ICMP errors, and keeps out the host's other traffic
// with the target, which could otherwise crowd the answer out of the buffer.
func (s segment) listenForAnswer(fd int) error {
	level, option := unix.IPPROTO_IPV6, unix.IPV6_RECVERR
	skipHeader := unix.SockFilter{Code: unix.BPF_LDX | unix.BPF_IMM} // IPv6 delivers none
	if s.to.Addr().Is4() {
		level, option = unix.IPPROTO_IP, unix.IP_RECVERR
		skipHeader.Code = unix.BPF_LDX | unix.BPF_B | unix.BPF_MSH
	}
	filter := []unix.SockFilter{
		skipHeader,
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_IND},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(s.to.Port())<<16 | uint32(s.from.Port()), Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: longestHeaders},
		{Code: unix.BPF_RET | unix.BPF_K},
	}
	return errors.Join(
		unix.SetsockoptInt(fd, level, option, 1),
		unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}),
	)
}

// receive reads all that is waiting, and says whether the SYN's fate is known.
func (s segment) receive(fd int) (done bool, outcome error) {
	packet, control := make([]byte, longestHeaders), make([]byte, 128)
	for {
		if n, controlLength, _, _, err := unix.Recvmsg(fd, packet, control, unix.MSG_ERRQUEUE); err == nil {
			// The message is a struct sock_extended_err, which begins with the errno.
			if s.isQuotedIn(packet[:n]) && controlLength >= unix.CmsgLen(4) {
				return true, syscall.Errno(binary.NativeEndian.Uint32(control[unix.CmsgLen(0):]))
			}
			continue
		}
		n, err := unix.Read(fd, packet)
		if err == unix.EAGAIN {
			return false, nil
		}
		// Any other error only announces an entry in the error queue.
		if err == nil {
			if done, outcome = s.answeredBy(packet[:n]); done {
				return done, outcome
			}
		}
	}
}
