package monitor

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// cureProxy loads a proxy on port 80 until it runs out of ports, applies the finding's own snippet, and loads it again.
func (h *host) cureProxy(name, mistake string, start func(config string) (stop func())) {
	nstest.Need(h, name, "wrk")
	backend, err := net.Listen("tcp", "127.0.0.1:8080")
	h.Check(err)
	go http.Serve(backend, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		response.Header().Set("Content-Length", "0")
		response.(http.Flusher).Flush()
		if request.Close {
			<-request.Context().Done() // as with a distant server, the proxy is first to close
		}
	}))

	// The load comes from another namespace, so that its ports aren't the proxy's.
	client := h.addGuest("client", "")
	client.inside(func() { h.PortRange(2000, 64999) })
	inClient := fmt.Sprintf("nsenter -t %d -n ", client.PIDs[0])
	h.shell(fmt.Sprint("ip link add front type veth peer name back netns ", client.PIDs[0]))
	h.shell("ip address add 192.0.2.1/24 dev front && ip link set front up")
	h.shell(inClient + "sh -c 'ip address add 192.0.2.2/24 dev back && ip link set back up'")
	load := func() (requests int) {
		output := h.Exec("sh", "-c", inClient+"wrk -t1 -c4 -d1s -H 'Connection: close' http://192.0.2.1/")
		requests, _ = strconv.Atoi(regexp.MustCompile(`(\d+) requests in`).FindStringSubmatch(output)[1])
		return requests
	}
	serve := func(config string) (stop func()) {
		stop = start(config)
		nstest.Eventually(h, name+" listens", func() bool {
			socket, err := blocking.Dial(netip.MustParseAddrPort("127.0.0.1:80"))
			socket.Reset()
			return err == nil
		})
		return stop
	}

	stop := serve(mistake)
	var r report.Report
	nstest.Eventually(h, "a connect finds no port", func() bool {
		load()
		r = h.next()
		return r.Connects.NoPort > 0
	})
	f := h.within(r, "time-wait-churn", report.Critical)
	if *f.Pool != "host/tcp/connect/127.0.0.1/127.0.0.1:8080" || f.Processes[0].Name != name {
		h.fail(r, "%s was not blamed", name)
	}
	stop()

	// Another range of the same size stands in for the minute that TIME_WAIT takes to clear.
	h.PortRange(41000, 41199)
	h.next()
	serve(f.FixSnippet)
	requests := 0
	nstest.Eventually(h, "the range would have run out five times over", func() bool {
		requests += load()
		return requests > 1000
	})
	if r := h.next(); r.Connects.NoPort > 0 {
		h.fail(r, "connects still fail")
	}
	h.expectCalm()
}

func (h *host) writeConfig(text string) string {
	path := filepath.Join(h.TempDir(), "config")
	h.Check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestTheFixForNginxWorks(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		const noKeepalive = `server { location / {
			proxy_pass http://127.0.0.1:8080; proxy_http_version 1.1; proxy_set_header Connection ""; } }`
		h.cureProxy("nginx", noKeepalive, func(config string) func() {
			path := h.writeConfig(`daemon off; master_process off; pid nginx.pid; error_log stderr emerg; events {}
				http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
				` + config + "}")
			_, stop := h.start("nginx", "-e", "stderr", "-p", filepath.Dir(path), "-c", path)
			return stop
		})
	})
}

func TestTheFixForHAProxyWorks(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		h.cureProxy("haproxy", "mode tcp", func(config string) func() {
			path := h.writeConfig("global\nmaxconn 100\nnbthread 1\ndefaults\ntimeout connect 5s\ntimeout client 5s\ntimeout server 5s\n" +
				config + "\nlisten proxy\nbind :80\nserver one 127.0.0.1:8080\n")
			_, stop := h.start("haproxy", "-q", "-db", "-f", path)
			return stop
		})
	})
}
