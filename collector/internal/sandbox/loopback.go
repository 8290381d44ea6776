package sandbox

import "golang.org/x/sys/unix"

func raiseLoopback() error {
	_, err := onLoopback(unix.SIOCSIFFLAGS, func(request *unix.Ifreq) { request.SetUint16(unix.IFF_UP) })
	return err
}

func setMTU(mtu uint32) error {
	_, err := onLoopback(unix.SIOCSIFMTU, func(request *unix.Ifreq) { request.SetUint32(mtu) })
	return err
}

func onLoopback(operation uint, fill func(*unix.Ifreq)) (*unix.Ifreq, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return nil, err
	}
	fill(request)
	return request, unix.IoctlIfreq(fd, operation, request)
}
