package delivery

import (
	"cmp"
	"errors"
	"math"
	"net"
	"net/netip"
	"syscall"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"

	"golang.org/x/sys/unix"
)

// A reserve is a port that nobody else can be given. An idle socket stays bound
// to it, and shares it through SO_REUSEPORT with each connection that needs it,
// so that there is no moment at which it is free.
type reserve struct {
	socket blocking.Socket
	port   int
}

// bindReserve binds to port, or with 0 to one that the kernel picks.
func bindReserve(port uint16) (*reserve, error) {
	wildcard := netip.IPv6Unspecified()
	socket, err := blocking.Open(unix.SOCK_STREAM, wildcard, blocking.DualStack)
	if err != nil {
		wildcard = netip.IPv4Unspecified()
		if socket, err = blocking.Open(unix.SOCK_STREAM, wildcard); err != nil {
			return nil, err
		}
	}
	// The option comes after bind(), so that the port is one that nobody has yet.
	if err = cmp.Or(socket.Bind(netip.AddrPortFrom(wildcard, port)), socket.Set(blocking.ReusePort)); err == nil {
		port, err = socket.Port()
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	return &reserve{socket: socket, port: int(port)}, nil
}

// takeReserve takes an ephemeral port, where no service expects to listen. A
// collector that starts with all of those gone takes one above their range.
func takeReserve() (*reserve, error) {
	if r, err := bindReserve(0); err == nil {
		return r, nil
	}
	settings, err := kernel.ReadSettings()
	if err != nil {
		return nil, err
	}
	for port := int(settings.Range.High) + 1; port <= math.MaxUint16; port++ {
		if r, err := bindReserve(uint16(port)); err == nil {
			return r, nil
		}
	}
	return nil, errors.New("no port above the ephemeral range is free")
}

// dialer connects from the reserved port.
func (r *reserve) dialer() *net.Dialer {
	return &net.Dialer{
		Timeout:   dialTimeout,
		LocalAddr: &net.TCPAddr{Port: r.port},
		Control: func(_, _ string, raw syscall.RawConn) error {
			var failure error
			err := raw.Control(func(fd uintptr) {
				failure = errors.Join(
					blocking.Socket(fd).Set(blocking.ReusePort),
					// TIME_WAIT would keep the next connection from this port for a minute.
					unix.SetsockoptLinger(int(fd), unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1}),
				)
			})
			return errors.Join(err, failure)
		},
	}
}

func (r *reserve) release() { r.socket.Close() }
