package nstest

import (
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A FarNetwork is 198.18.0.0/24, whose hosts can be made slow or dark on any kernel, also one without netem.
//
// Its packets leave through a TUN device and come back with 198.18.0.N and 198.18.1.N exchanged.
// The latter are local, so a socket that listens there is reached at the former.
type FarNetwork struct {
	ns     *Namespace
	delays sync.Map // by the last byte of the address
}

// Dark is the delay of a host whose packets are all lost.
const Dark time.Duration = -1

// FarNetwork makes the namespace's one far network, on the device "far".
func (ns *Namespace) FarNetwork() *FarNetwork {
	ns.Helper()
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		Skip(ns, "needs /dev/net/tun: %v", err)
	}
	request, err := unix.NewIfreq("far")
	ns.Check(err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	ns.Check(unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	ns.Exec("sh", "-ec", `ip link set far up txqueuelen 10000; ip address add 198.18.1.1/32 dev far
		ip route add local 198.18.1.0/24 dev lo; ip route add 198.18.0.0/24 dev far`)
	f := &FarNetwork{ns: ns}
	go f.relay(os.NewFile(uintptr(fd), "tun"))
	return f
}

func (f *FarNetwork) relay(device *os.File) {
	for {
		packet := make([]byte, 1500)
		size, err := device.Read(packet)
		if err != nil {
			return
		}
		if packet = packet[:size]; size < 20 || packet[0]>>4 != 4 {
			continue
		}
		// An exchange leaves every checksum as it is.
		packet[14], packet[18] = packet[18], packet[14]
		known, _ := f.delays.Load(packet[19])
		if delay, _ := known.(time.Duration); delay == 0 {
			device.Write(packet)
		} else if delay != Dark {
			time.AfterFunc(delay, func() { device.Write(packet) })
		}
	}
}

// Delay holds back the packets to a far host, such as "198.18.0.2".
func (f *FarNetwork) Delay(host string, delay time.Duration) {
	f.delays.Store(netip.MustParseAddr(host).As4()[3], delay)
}

// Local is where to listen so as to be reached at a far address, such as "198.18.0.2:80".
func (f *FarNetwork) Local(far string) string {
	address := netip.MustParseAddrPort(far)
	bytes := address.Addr().As4()
	bytes[2] = 1
	return netip.AddrPortFrom(netip.AddrFrom4(bytes), address.Port()).String()
}

// Listen starts a server at a far address.
func (f *FarNetwork) Listen(far string) *Server {
	f.ns.Helper()
	server := f.ns.Listen(f.Local(far))
	server.Address = netip.MustParseAddrPort(far)
	return server
}
