package nstest

import (
	"errors"
	"net/netip"

	"portgauge/collector/internal/blocking"

	"golang.org/x/sys/unix"
)

// A Server is a TCP listener. Its sockets stay open until the test's process ends.
type Server struct {
	Address  netip.AddrPort
	Listener blocking.Socket
	ns       *Namespace
}

// A Connection is both ends of one TCP connection.
type Connection struct{ Client, Server blocking.Socket }

// Listen starts a server on an address such as "127.0.0.1:80" or "[::1]:80".
func (ns *Namespace) Listen(address string, options ...blocking.Option) *Server {
	ns.Helper()
	parsed := netip.MustParseAddrPort(address)
	listener, err := blocking.Listen(parsed, options...)
	ns.Check(err)
	return &Server{Address: parsed, Listener: listener, ns: ns}
}

// Hold opens count connections with plain connects, and leaves them established.
func (s *Server) Hold(count int) []Connection {
	s.ns.Helper()
	return s.HoldWith(count, func() (blocking.Socket, error) { return blocking.Dial(s.Address) })
}

// HoldFrom is Hold for a program that binds to source, such as "127.0.0.2:0", first.
func (s *Server) HoldFrom(source string, count int, options ...blocking.Option) []Connection {
	s.ns.Helper()
	return s.HoldWith(count, func() (blocking.Socket, error) {
		client := s.ns.Bind(unix.SOCK_STREAM, source, options...)
		return client, client.Connect(s.Address)
	})
}

// HoldWith is Hold for any way of connecting.
func (s *Server) HoldWith(count int, dial func() (blocking.Socket, error)) []Connection {
	s.ns.Helper()
	connections := make([]Connection, count)
	for i := range connections {
		var err error
		connections[i].Client, err = dial()
		s.ns.Check(err)
		connections[i].Server, err = s.Listener.Accept()
		s.ns.Check(err)
	}
	return connections
}

// Bind opens a SOCK_STREAM or SOCK_DGRAM socket, and binds it.
func (ns *Namespace) Bind(kind int, address string, options ...blocking.Option) blocking.Socket {
	ns.Helper()
	parsed := netip.MustParseAddrPort(address)
	socket, err := blocking.Open(kind, parsed.Addr(), options...)
	ns.Check(err)
	ns.Check(socket.Bind(parsed))
	return socket
}

// Begin starts a connect, and doesn't wait for it.
func (ns *Namespace) Begin(destination string, options ...blocking.Option) blocking.Socket {
	ns.Helper()
	address := netip.MustParseAddrPort(destination)
	socket, err := blocking.Open(unix.SOCK_STREAM|unix.SOCK_NONBLOCK, address.Addr(), options...)
	ns.Check(err)
	if err := socket.Connect(address); !errors.Is(err, unix.EINPROGRESS) {
		ns.Fatalf("connecting to %s: %v", destination, err)
	}
	return socket
}

// Await waits until the connects that Begin started have ended, however they do.
func (ns *Namespace) Await(sockets ...blocking.Socket) {
	ns.Helper()
	for _, socket := range sockets {
		Eventually(ns, "the connect ends", func() bool {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLOUT}}, 100)
			return ready > 0
		})
	}
}

// Port is a socket's local port.
func (ns *Namespace) Port(socket blocking.Socket) int {
	ns.Helper()
	port, err := socket.Port()
	ns.Check(err)
	return int(port)
}

// TimeWait closes the connections from the client's side, which leaves TIME_WAIT there.
func TimeWait(connections []Connection) {
	for _, c := range connections {
		c.Client.Close()
		awaitEnd(c.Server)
		c.Server.Close()
	}
}

// CloseWait closes the server's side alone, as if the client had forgotten to close.
func CloseWait(connections []Connection) {
	for _, c := range connections {
		c.Server.Close()
		awaitEnd(c.Client)
	}
}

// Release ends the connections and leaves nothing behind.
func Release(connections []Connection) {
	for _, c := range connections {
		c.Client.Reset()
		c.Server.Reset()
	}
}

func awaitEnd(s blocking.Socket) {
	for {
		if _, err := unix.Read(int(s), make([]byte, 1)); err != unix.EINTR {
			return
		}
	}
}
