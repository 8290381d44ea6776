package nat

import (
	"encoding/binary"
	"errors"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

const (
	// largestDatagram is what the kernel fills at most for a dump.
	largestDatagram = 32 << 10
	// headerSize is that of struct nfgenmsg, which comes before the attributes.
	headerSize = 4
)

// dial opens netfilter's netlink in the calling thread's namespace.
func dial() (*netlink.Conn, error) {
	return netlink.Dial(unix.NETLINK_NETFILTER, &netlink.Config{MessageBufferSize: largestDatagram})
}

// dump passes on the attributes of each answer as it arrives, so that a long list is never in memory.
func dump(conn *netlink.Conn, subsystem, request int, family uint8, filter []byte, each func(attributes []byte)) error {
	_, err := conn.Send(netlink.Message{
		Header: netlink.Header{Type: netlink.HeaderType(subsystem<<8 | request), Flags: netlink.Request | netlink.Dump},
		Data:   append([]byte{family, unix.NFNETLINK_V0, 0, 0}, filter...),
	})
	if err != nil {
		return err
	}
	for message, err := range conn.ReceiveIter() {
		if err != nil {
			return err
		}
		if message.Header.Type != netlink.Done && len(message.Data) > headerSize {
			each(message.Data[headerSize:])
		}
	}
	return nil
}

// nextAttribute splits off the first attribute. Its kind is 0 if there is none. Unlike
// netlink.AttributeDecoder it allocates nothing, which counts in a table of a million flows.
func nextAttribute(data []byte) (kind uint16, value, rest []byte) {
	if len(data) < unix.NLA_HDRLEN {
		return 0, nil, nil
	}
	length := int(binary.NativeEndian.Uint16(data))
	if length < unix.NLA_HDRLEN || length > len(data) {
		return 0, nil, nil
	}
	kind = binary.NativeEndian.Uint16(data[2:]) &^ (unix.NLA_F_NESTED | unix.NLA_F_NET_BYTEORDER)
	return kind, data[unix.NLA_HDRLEN:length], data[min((length+3)&^3, len(data)):]
}

// attribute follows a path through nested attributes. It gives nil if there is no such attribute.
func attribute(data []byte, path ...uint16) []byte {
	for _, wanted := range path {
		kind, value, rest := nextAttribute(data)
		for kind != wanted && len(rest) > 0 {
			kind, value, rest = nextAttribute(rest)
		}
		if kind != wanted {
			return nil
		}
		data = value
	}
	return data
}

// number reads a big-endian integer of up to four bytes.
func number(value []byte) (n uint32) {
	for _, b := range value {
		n = n<<8 | uint32(b)
	}
	return n
}

// IsUnsupported is true of the error of a kernel that lacks the part of netfilter that was asked for.
func IsUnsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EPROTONOSUPPORT)
}
