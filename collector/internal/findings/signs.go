package findings

import (
	"net/netip"

	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sockets"
)

// maxSigns bounds what is kept of a host where everything is wrong at once.
const maxSigns = 4096

// Signs gathers what sockets show beside their use of ports. Its zero value is ready.
type Signs struct {
	fullest   sockets.Socket                    // the listener whose queue is nearest its limit
	full      map[netip.AddrPort]sockets.Socket // the listeners whose queues are full
	listening ports.Set                         // but for those that asked for any port
	retrying  map[netip.AddrPort]int
}

// Add notes one socket.
func (s *Signs) Add(socket *sockets.Socket) {
	switch {
	case socket.State == sockets.Listen:
		if !socket.KernelsChoice {
			s.listening.Add(socket.Source.Port())
		}
		if queueShare(socket) > queueShare(&s.fullest) {
			s.fullest = *socket
		}
		if queueShare(socket) >= 1 && len(s.full) < maxSigns {
			if s.full == nil {
				s.full = map[netip.AddrPort]sockets.Socket{}
			}
			s.full[socket.Source] = *socket
		}
	case socket.State == sockets.SynSent && socket.Retransmits > 0:
		if s.retrying == nil {
			s.retrying = map[netip.AddrPort]int{}
		}
		if len(s.retrying) < maxSigns || s.retrying[socket.Destination] > 0 {
			s.retrying[socket.Destination]++
		}
	}
}

// queueShare is 1 when the next handshake is dropped: a queue holds one more than its backlog.
func queueShare(listener *sockets.Socket) float64 {
	return float64(listener.Queue) / (float64(listener.Backlog) + 1)
}
