// Package sockets lists the TCP and UDP sockets of the calling thread's network namespace.
package sockets

import (
	"net/netip"
	"time"
)

// A Protocol is named as in reports.
type Protocol string

const (
	TCP Protocol = "tcp"
	UDP Protocol = "udp"
)

// A State has the kernel's number.
type State uint8

const (
	Established State = 1
	SynSent     State = 2
	synReceived State = 3
	FinWait2    State = 5
	TimeWait    State = 6
	Idle        State = 7 // bound, and nothing more
	CloseWait   State = 8
	Listen      State = 10
)

// A Socket is valid only during the call that it is passed to.
type Socket struct {
	Protocol            Protocol
	State               State
	Source, Destination netip.AddrPort // a mapped address is given as IPv4
	IPv6Only            bool           // sock_diag says so only of sockets that aren't connected
	OnDevice            bool           // bound to an interface
	Age                 time.Duration  // in TIME_WAIT
	Retransmits         int
	Queue, Backlog      int    // a listener's waiting connections, and their limit
	Inode               uint32 // 0 when no process holds it, and from the iterator

	AwaitsReply time.Duration // only from WithReplies

	// Only the iterator sees these.
	TouchedByBind bool // this socket's bind(), or another's on the same port
	HadTimestamps bool // in TIME_WAIT
	ReusesAddress bool // in TIME_WAIT, and had SO_REUSEADDR
	Accepted      bool
	KernelsChoice bool // a listener that asked for any port
}

// address reads the 16 bytes in which the kernel keeps an address of either family.
func address(ipv4 bool, raw []byte, port uint16) netip.AddrPort {
	if ipv4 {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw)), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw)).Unmap(), port)
}
