//go:build dist

package packaging

import (
	"strings"
	"testing"
)

// This plays systemd's part: the service's user and capabilities, and the mounts that its unit asks for.
func TestOnlyTheBalancersServiceMayChangeARange(t *testing.T) {
	asService := asServiceWith(t, strings.Fields(unitValue(t, "AmbientCapabilities")))
	command := asService + "env STATE_DIRECTORY=/tmp/state " + excerpt(t, "linux/portgauge-balance.service", `\nExecStart=(.*)`)
	writable := excerpt(t, "linux/portgauge-balance.service", `\nReadWritePaths=(.*)`)
	inRoot(t, func(r root) {
		r.expect(`dpkg -i $DEB; ./leak.sh; install -d -o portgauge /tmp/state
			range() { nsenter --net=/run/netns/web cat /proc/sys/net/ipv4/ip_local_port_range; }
			mount --bind -o ro /proc/sys /proc/sys
			`+command+` 2>&1 || echo "status $?"
			mount --bind `+writable+` `+writable+`; mount -o remount,bind,rw `+writable+`
			`+command+` 2>/tmp/balancer.log &
			echo "acting: $(./swapped.sh)"; kill $!; wait $!; echo "stopped: $(range)"; cat /tmp/balancer.log`,
			"/proc/sys is read-only", "status 3", "acting: 40001\t40098", "stopped: 40000\t40099", "namespace=web")
	})
}
