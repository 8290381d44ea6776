package sockets

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// attributeInfo is INET_DIAG_INFO, a struct tcp_info.
const attributeInfo = 2

// WithReplies reads the established TCP sockets, and fills in AwaitsReply. It needs sock_diag.
func (r *Reader) WithReplies(visit func(*Socket)) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request := requests(TCP, 1<<Established)[0]
	request[unix.NLMSG_HDRLEN+3] = 1 << (attributeInfo - 1) // idiag_ext
	return exchange(fd, request, TCP, r.buffer, toTheEnd(visit))
}

// awaitsReply is how long ago a socket sent data, if it has received none since.
func awaitsReply(info []byte) time.Duration {
	var layout unix.TCPInfo
	if len(info) < int(unsafe.Offsetof(layout.Data_segs_out))+4 {
		return 0
	}
	sentAgo, receivedAgo := native.Uint32(info[unsafe.Offsetof(layout.Last_data_sent):]), native.Uint32(info[unsafe.Offsetof(layout.Last_data_recv):])
	sent, received := native.Uint32(info[unsafe.Offsetof(layout.Data_segs_out):]), native.Uint32(info[unsafe.Offsetof(layout.Data_segs_in):])
	if sent == 0 || received > 0 && receivedAgo <= sentAgo {
		return 0
	}
	return time.Duration(sentAgo) * time.Millisecond
}
