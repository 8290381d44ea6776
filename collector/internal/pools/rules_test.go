package pools_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/sockets"
)

var web = to("127.0.0.1", "127.0.0.1:80")

// A rule stages sockets beside a server on 127.0.0.1:80, and says what is then left of a pool.
type rule struct {
	name  string
	key   pools.Key
	free  int
	stage func(s *stage, server *nstest.Server)
	// hidden is true where parity can't tell an unprivileged reader what happened.
	hidden bool
}

func bindMany(s *stage, count, kind int, address string, options ...blocking.Option) {
	for range count {
		s.Bind(kind, address, options...)
	}
}

func dialMapped(server *nstest.Server) func() (blocking.Socket, error) {
	return func() (blocking.Socket, error) {
		return blocking.Dial(netip.AddrPortFrom(netip.AddrFrom16(server.Address.Addr().As16()), server.Address.Port()))
	}
}

func offLoopback(s *stage) *nstest.Server {
	s.Exec("ip", "address", "add", "192.0.2.1/32", "dev", "lo")
	return s.Listen("192.0.2.1:80")
}

var rules = []rule{
	{name: "established", key: web, free: 170, stage: func(_ *stage, server *nstest.Server) { server.Hold(30) }},
	{name: "past half", key: web, free: 60, stage: func(_ *stage, server *nstest.Server) { server.Hold(140) }},
	{name: "full", key: web, free: 0, stage: func(_ *stage, server *nstest.Server) { server.Hold(size) }},
	{name: "range with an odd start", key: web, free: 170, stage: func(s *stage, server *nstest.Server) {
		s.PortRange(low+1, high+1)
		server.Hold(30)
	}},
	{name: "other destinations and sources", key: web, free: 190, stage: func(s *stage, server *nstest.Server) {
		server.Hold(10)
		s.Listen("127.0.0.1:81").Hold(150)
		server.HoldFrom("127.0.0.2:0", 150, blocking.BindNoPort)
	}},
	{name: "reserved", key: web, free: 168, stage: func(s *stage, server *nstest.Server) {
		s.Sysctl(kernel.ReservedPorts, "80,39990-40010,40100,40190-40300")
		server.Hold(10)
	}},
	{name: "reserved while in use", key: web, free: 0, stage: func(s *stage, server *nstest.Server) {
		server.Hold(size)
		s.Sysctl(kernel.ReservedPorts, "40000-40050")
	}},
	{name: "listeners of any address or family", key: web, free: 196, stage: func(s *stage, _ *nstest.Server) {
		s.Listen("127.0.0.9:40000")
		s.Listen("[::1]:40001")
		s.Listen("[::]:40002", blocking.IPv6Only)
		s.Listen("0.0.0.0:40002")
		s.Listen("0.0.0.0:40003", blocking.ReusePort)
		s.Listen("0.0.0.0:40003", blocking.ReusePort)
	}},
	{name: "the child of a closed listener", key: web, free: 199, hidden: true, stage: func(s *stage, _ *nstest.Server) {
		closing := s.Listen("127.0.0.1:40002")
		closing.Hold(5)
		closing.Listener.Close()
	}},
	{name: "bind first elsewhere", key: web, free: 140, stage: func(s *stage, _ *nstest.Server) {
		s.Listen("[::1]:80").HoldFrom("[::1]:0", 60)
	}},
	{name: "bind first past half", key: web, free: 50, stage: func(s *stage, _ *nstest.Server) {
		s.Listen("127.0.0.1:81").HoldFrom("127.0.0.2:0", 150)
	}},
	{name: "bind first to many destinations", key: web, free: 20, stage: func(s *stage, _ *nstest.Server) {
		servers := []*nstest.Server{s.Listen("127.0.0.1:81"), s.Listen("127.0.0.1:82"), s.Listen("127.0.0.1:83")}
		for i := range 180 {
			servers[i%3].HoldFrom("127.0.0.2:0", 1)
		}
	}},
	{name: "an explicit port", key: web, free: 199, hidden: true, stage: func(s *stage, _ *nstest.Server) {
		s.Listen("127.0.0.1:81").HoldFrom("127.0.0.2:40004", 1)
	}},
	{name: "TIME_WAIT of bind first, with reuse on", key: web, free: 160, stage: func(s *stage, server *nstest.Server) {
		s.Sysctl(kernel.TWReuse, "1")
		nstest.TimeWait(server.HoldFrom("127.0.0.1:0", 40))
	}},
	{name: "IP_BIND_ADDRESS_NO_PORT", key: web, free: 150, stage: func(s *stage, server *nstest.Server) {
		server.HoldFrom("127.0.0.1:0", 50, blocking.BindNoPort)
		bindMany(s, 20, unix.SOCK_STREAM, "127.0.0.1:0", blocking.BindNoPort)
	}},
	{name: "TIME_WAIT", key: web, free: 80, stage: func(_ *stage, server *nstest.Server) { nstest.TimeWait(server.Hold(120)) }},
	{name: "TIME_WAIT reused", key: to("192.0.2.1", "192.0.2.1:80"), free: 190, stage: func(s *stage, _ *nstest.Server) {
		server := offLoopback(s)
		server.Hold(10)
		nstest.TimeWait(server.Hold(120))
		s.Sysctl(kernel.TWReuse, "1")
	}},
	{name: "TIME_WAIT reused on loopback", key: web, free: size, stage: func(s *stage, server *nstest.Server) {
		s.Sysctl(kernel.TWReuse, "2")
		nstest.TimeWait(server.Hold(70))
	}},
	{name: "TIME_WAIT not reused off loopback", key: to("192.0.2.1", "192.0.2.1:80"), free: 130, stage: func(s *stage, _ *nstest.Server) {
		s.Sysctl(kernel.TWReuse, "2")
		nstest.TimeWait(offLoopback(s).Hold(70))
	}},
	{name: "TIME_WAIT without timestamps", key: web, free: 160, hidden: true, stage: func(s *stage, server *nstest.Server) {
		s.Sysctl(kernel.Timestamps, "0")
		nstest.TimeWait(server.Hold(40))
		s.Sysctl(kernel.Timestamps, "1")
		nstest.TimeWait(server.Hold(40))
		s.Sysctl(kernel.TWReuse, "1")
	}},
	{name: "FIN_WAIT2 is never reused", key: web, free: 160, stage: func(s *stage, server *nstest.Server) {
		s.Sysctl(kernel.TWReuse, "1")
		for _, connection := range server.Hold(40) {
			connection.Client.Close()
		}
	}},
	{name: "CLOSE_WAIT", key: web, free: 160, stage: func(_ *stage, server *nstest.Server) { nstest.CloseWait(server.Hold(40)) }},
	{name: "mapped IPv6 counts as IPv4", key: web, free: 150, stage: func(_ *stage, server *nstest.Server) {
		server.Hold(20)
		server.HoldWith(20, dialMapped(server))
		nstest.TimeWait(server.HoldWith(10, dialMapped(server)))
	}},
	{name: "native IPv6", key: to("::1", "[::1]:80"), free: 70, stage: func(s *stage, server *nstest.Server) {
		server.Hold(50)
		native := s.Listen("[::1]:80")
		native.Hold(100)
		nstest.TimeWait(native.Hold(30))
	}},
	{name: "bind pool", key: bindOn(sockets.TCP, "127.0.0.1"), free: 138, stage: func(s *stage, server *nstest.Server) {
		s.Listen("0.0.0.0:40000")
		s.Listen("[::]:40001")
		s.Listen("[::]:40002", blocking.IPv6Only)
		s.Listen("127.0.0.2:40003")
		server.HoldFrom("127.0.0.1:0", 30)
		server.HoldFrom("127.0.0.2:0", 30)
		nstest.TimeWait(s.Listen("127.0.0.1:81").Hold(30))
		s.Sysctl(kernel.TWReuse, "1")
	}},
	{name: "IPv6 bind pool", key: bindOn(sockets.TCP, "::1"), free: 78, stage: func(s *stage, _ *nstest.Server) {
		s.Listen("0.0.0.0:40000")
		s.Listen("[::]:40001")
		s.Listen("[::]:40002", blocking.IPv6Only)
		s.Listen("[::1]:80").HoldFrom("[::1]:0", 120)
	}},
	{name: "UDP", key: bindOn(sockets.UDP, "127.0.0.1"), free: 135, stage: func(s *stage, server *nstest.Server) {
		server.Hold(50)
		s.Sysctl(kernel.ReservedPorts, "40000-40004")
		bindMany(s, 30, unix.SOCK_DGRAM, "127.0.0.1:0")
		bindMany(s, 10, unix.SOCK_DGRAM, "[::ffff:127.0.0.1]:0")
		bindMany(s, 10, unix.SOCK_DGRAM, "0.0.0.0:0")
		bindMany(s, 10, unix.SOCK_DGRAM, "[::]:0")
		bindMany(s, 10, unix.SOCK_DGRAM, "[::]:0", blocking.IPv6Only)
		bindMany(s, 10, unix.SOCK_DGRAM, "127.0.0.2:0")
	}},
	{name: "the UDP wildcard competes with all", key: bindOn(sockets.UDP, "0.0.0.0"), free: 80, stage: func(s *stage, _ *nstest.Server) {
		for i := range 120 {
			s.Bind(unix.SOCK_DGRAM, fmt.Sprintf("127.0.0.%d:%d", 1+i%2, low+i))
		}
		bindMany(s, 50, unix.SOCK_DGRAM, "[::1]:0")
	}},
	{name: "UDP has no odd port out", key: bindOn(sockets.UDP, "::1"), free: 198, stage: func(s *stage, _ *nstest.Server) {
		s.PortRange(low, high-1)
		s.Bind(unix.SOCK_DGRAM, "[::1]:0")
	}},
}

func (r rule) check(s *stage) {
	r.stage(s, s.Listen("127.0.0.1:80"))
	pool := s.confirm(r.key)
	if pool.Free != r.free {
		s.Errorf("%d free, want %d", pool.Free, r.free)
	}
	sight := s.reader.Sight()
	if exact := r.key.Protocol == sockets.UDP || sight.Kernel && sight.IdleBound; pool.Exact != exact {
		s.Errorf("exact is %v with %+v", pool.Exact, sight)
	}
}

func TestTheKernelAgreesWithEachRule(t *testing.T) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			privileged(t, r.check)
		})
	}
}

func TestTheKernelAgreesWithWhatIsInferred(t *testing.T) {
	for _, r := range slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.hidden }) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			nstest.Run(t, func(ns *nstest.Namespace) { r.check(newStage(ns, false)) })
		})
	}
}
