package delivery

import (
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
)

// takeEveryPort binds all that is left of the range, for TCP and for UDP.
func takeEveryPort(ns *nstest.Namespace, panel string) {
	wildcard := netip.MustParseAddrPort("[::]:0")
	for _, kind := range []int{unix.SOCK_STREAM, unix.SOCK_DGRAM} {
		for {
			socket, err := blocking.Open(kind, wildcard.Addr())
			ns.Check(err)
			if socket.Bind(wildcard) != nil {
				break
			}
		}
	}
	if _, err := blocking.Dial(netip.MustParseAddrPort(panel)); !errors.Is(err, unix.EADDRNOTAVAIL) {
		ns.Fatalf("with every port gone, a plain connect gave %v", err)
	}
}

func awaitHangUp(ns *nstest.Namespace) {
	nstest.Eventually(ns, "the old connection is gone", func() bool {
		return ns.Exec("ss", "-Htn", "state", "connected", "exclude", "time-wait", "dport", "=", ":443") == ""
	})
}

func startTLSPanel(t *testing.T, address string) (p *panel, caFile string) {
	p = newPanel(t, address)
	p.StartTLS()
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw}))
	os.WriteFile(caFile, []byte("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600)
	return p, caFile
}

// isolate keeps a test's requests from any proxy that the machine's own settings name.
func isolate(ns *nstest.Namespace) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		ns.Setenv(name, "")
		ns.Setenv(strings.ToLower(name), "")
	}
	ns.ServeNames("*", 0, "127.0.0.1")
	ns.PortRange(40000, 40019)
}

// httptest's certificate is for example.com, which ServeNames puts on the namespace's loopback.
const namedPanel = "https://example.com"

func TestWithEveryPortGoneItReportsAndReconnects(t *testing.T) {
	for name, c := range map[string]struct{ address, url string }{
		"by name": {"127.0.0.1:443", namedPanel},
		"IPv6":    {"[::1]:443", "https://[::1]"},
	} {
		t.Run(name, func(t *testing.T) {
			nstest.Run(t, func(ns *nstest.Namespace) {
				isolate(ns)
				p, caFile := startTLSPanel(ns.T, c.address)
				s := startSender(ns.T, Options{URL: c.url, CAFile: caFile})
				s.deliver(1)
				takeEveryPort(ns, c.address)
				s.deliver(2)
				if got := p.connections.Load(); got != 1 {
					ns.Fatalf("%d connections", got)
				}

				// Whichever end closes, the reserved port must serve again at once.
				for i, hangUp := range []func(){p.CloseClientConnections, s.client.http.CloseIdleConnections, p.CloseClientConnections, s.client.http.CloseIdleConnections} {
					hangUp()
					awaitHangUp(ns)
					takeEveryPort(ns, c.address)
					s.deliver(uint64(3 + i))
					requests, _ := p.seen()
					if from := netip.MustParseAddrPort(requests[len(requests)-1].RemoteAddr); int(from.Port()) != s.dialer.reserve.port {
						ns.Fatalf("came from %v", from)
					}
				}
				if p.connections.Load() != 5 || s.logged("WARN") > 0 {
					ns.Fatal(p.connections.Load(), s.log())
				}
			})
		})
	}
}

func TestARestartWithEveryPortGoneStillReports(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		isolate(ns)
		p, caFile := startTLSPanel(ns.T, "127.0.0.1:443")
		options := Options{URL: namedPanel, CAFile: caFile, StateDir: ns.TempDir()}
		s := startSender(ns.T, options)
		s.deliver(1)
		p.CloseClientConnections()
		awaitHangUp(ns)
		ns.Check(s.stop(0))
		takeEveryPort(ns, "127.0.0.1:443")
		if _, err := net.LookupHost("example.com"); err == nil {
			ns.Fatal("a lookup still finds a port")
		}
		startSender(ns.T, options).deliver(2)
		if from := p.awaitRequests(2)[1].RemoteAddr; from != "127.0.0.1:40020" {
			ns.Fatalf("came from %s", from)
		}
	})
}

func TestTLSIsVerified(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		isolate(ns)
		p, caFile := startTLSPanel(ns.T, "127.0.0.1:443")
		for want, options := range map[string]Options{
			"unknown authority; for a private CA, give --ca-file": {URL: namedPanel},
			"not other.test": {URL: "https://other.test", CAFile: caFile},
		} {
			s := startSender(ns.T, options)
			s.send(1, 1)
			s.awaitLog(want)
			s.stop(0)
		}
		if requests, _ := p.seen(); len(requests) > 0 {
			ns.Fatal("the token was sent")
		}
	})
}

func TestTheProxyVariablesAreHonoured(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		isolate(ns)
		ns.Setenv("HTTPS_PROXY", "http://user:"+secret+"@proxy.test:3128")
		ns.Setenv("NO_PROXY", "direct.example.com")
		p, caFile := startTLSPanel(ns.T, "127.0.0.1:443")
		listener, err := net.Listen("tcp", "127.0.0.1:3128")
		ns.Check(err)
		// The panel knows the proxy by this port.
		upstream := net.Dialer{LocalAddr: &net.TCPAddr{Port: 3129}}
		go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect || r.Host != "example.com:443" || r.Header.Get("Proxy-Authorization") == "" {
				ns.Errorf("the proxy got %s %s", r.Method, r.Host)
			}
			far, _ := upstream.Dial("tcp", "127.0.0.1:443")
			near, _, _ := http.NewResponseController(w).Hijack()
			io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go io.Copy(far, near)
			io.Copy(near, far)
		}))
		startSender(ns.T, Options{URL: "https://direct.example.com", CAFile: caFile}).deliver(1)
		startSender(ns.T, Options{URL: namedPanel, CAFile: caFile}).deliver(2)
		requests := p.awaitRequests(2)
		if direct, proxied := requests[0].RemoteAddr, requests[1].RemoteAddr; direct == proxied || proxied != "127.0.0.1:3129" {
			ns.Fatal(direct, proxied)
		}
	})
}

func TestBadOptionsAreNamedAndNotQuoted(t *testing.T) {
	for _, c := range []struct{ url, caFile, want string }{
		{"panel.test", "", "must look like https://"},
		{"ftp://panel.test", "", "must look like https://"},
		{secret + "\n", "", "must look like https://"},
		{"https://me:" + secret + "@panel.test", "", "no user or password"},
		{"https://panel.test/sign-in#code=" + secret, "", "must be the panel's origin"},
		{"https://panel.test", "/no/such.pem", "--ca-file: open /no/such.pem"},
		{"https://panel.test", "network_test.go", "holds no PEM certificate"},
	} {
		_, err := Start(Options{URL: c.url, CAFile: c.caFile, Log: slog.Default()})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestPlainHTTPBeyondLoopbackIsWarnedOf(t *testing.T) {
	for url, want := range map[string]int{"http://panel.test": 1, "http://localhost:1": 0, "http://[::1]:1": 0, "https://panel.test" + reportsPath: 0} {
		// Nothing is sent, so nothing is dialled.
		if s := startSender(t, Options{URL: url}); s.logged("unencrypted") != want {
			t.Error(url, s.log())
		}
	}
}
