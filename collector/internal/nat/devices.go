package nat

import (
	"encoding/binary"
	"net"
	"net/netip"
	"syscall"
)

// readDevices says which interface has each address. What it can't read makes a rule's oifname unknown.
// Interface.Addrs would list every address once for each interface, of which a node has hundreds.
func readDevices() map[netip.Addr]string {
	names, devices := map[int]string{}, map[netip.Addr]string{}
	interfaces, _ := net.Interfaces()
	for _, each := range interfaces {
		names[each.Index] = each.Name
	}
	listing, _ := syscall.NetlinkRIB(syscall.RTM_GETADDR, syscall.AF_UNSPEC)
	messages, _ := syscall.ParseNetlinkMessage(listing)
	for _, message := range messages {
		if message.Header.Type != syscall.RTM_NEWADDR || len(message.Data) < syscall.SizeofIfAddrmsg {
			continue
		}
		index, attributes := binary.NativeEndian.Uint32(message.Data[4:]), message.Data[syscall.SizeofIfAddrmsg:]
		own := attribute(attributes, syscall.IFA_LOCAL)
		if own == nil {
			own = attribute(attributes, syscall.IFA_ADDRESS)
		}
		if address, ok := netip.AddrFromSlice(own); ok {
			devices[address] = names[int(index)]
		}
	}
	return devices
}
