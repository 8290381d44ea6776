package blackbox

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/terminal"
)

const threeBackends = `daemon off; master_process off; pid nginx.pid; error_log stderr emerg; events {}
	http {
		access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
		upstream app { server 198.18.0.2:80 max_fails=0; server 198.18.0.3:80 max_fails=0; server 198.18.0.4:80 max_fails=0; }
		server { listen 127.0.0.1:8080; location / { proxy_pass http://app; proxy_connect_timeout 600ms; } }
	}`

// A backend counts the requests that it has served.
type backend struct {
	net.Listener
	served atomic.Int64
}

func startBackend(ns *nstest.Namespace, address string) *backend {
	listener, err := net.Listen("tcp", address)
	ns.Check(err)
	b := &backend{Listener: listener}
	go http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { b.served.Add(1) }))
	return b
}

func (b *backend) await(ns *nstest.Namespace, requests int64) {
	target := b.served.Load() + requests
	nstest.Eventually(ns, "the backend serves", func() bool { return b.served.Load() >= target })
}

func startUntilTheEnd(ns *nstest.Namespace, program string, args ...string) {
	nstest.Need(ns, program)
	cmd := exec.CommandContext(ns.Context(), program, args...)
	ns.Check(cmd.Start())
	ns.Cleanup(func() { cmd.Wait() })
}

func TestNginxUnderLoadWithOneBackendStoppedDarkAndThenSlow(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		const sick = "198.18.0.3:80"
		far := ns.FarNetwork()
		for _, host := range []string{"198.18.0.2", "198.18.0.3", "198.18.0.4"} {
			far.Delay(host, 10*time.Millisecond) // which also keeps the load light
		}
		well, second := startBackend(ns, far.Local("198.18.0.2:80")), startBackend(ns, far.Local(sick))
		startBackend(ns, far.Local("198.18.0.4:80"))
		config := filepath.Join(ns.TempDir(), "nginx.conf")
		ns.Check(os.WriteFile(config, []byte(threeBackends), 0o644))
		startUntilTheEnd(ns, "nginx", "-e", "stderr", "-p", filepath.Dir(config), "-c", config)
		nstest.Eventually(ns, "nginx listens", func() bool {
			_, err := http.Get("http://127.0.0.1:8080/")
			return err == nil
		})
		startUntilTheEnd(ns, "wrk", "-t1", "-c32", "-d1m", "http://127.0.0.1:8080/")

		// A busy machine makes any handshake slow for a moment, so the margin is wide.
		os.Setenv("PORTGAUGE_SLOW_HANDSHAKE_MARGIN", "250ms")

		// A daemon learns what is usual, for the checks after it. Its severities would outlast each stage.
		state := ns.TempDir()
		daemon := portgauge(ns, "run", "--metrics", "127.0.0.1:9712", "--interval", "1s", "--namespaces", "own", "--state-dir", state).watching()
		well.await(ns, 100)
		daemon.Process.Signal(os.Interrupt)
		if daemon.exits(0); strings.Contains(daemon.stderr.String(), "WARN") {
			ns.Fatalf("a false alarm: %s", &daemon.stderr)
		}

		expect := func(code string) {
			ns.Helper()
			watch := check(ns, "--state-dir", state, "--destination-name", "app-2=198.18.0.3").watching()
			well.await(ns, 100)
			r := watch.finish(1)
			f := onlyFinding(ns, r, code)
			if f.Subject != "host/destination/"+sick || f.Destination != sick || f.Processes[0].Name != "nginx" ||
				r.Destinations[0].Address != sick || r.Destinations[1].Severity != report.OK {
				ns.Error(show(r))
			}
			text := terminal.Render(r, false)
			if ns.Log(text); !strings.Contains(text, "1 destination in trouble") || !strings.Contains(text, "Why     app-2 ("+sick+")") || strings.Contains(text, "no pause") {
				ns.Error("the terminal doesn't name it")
			}
		}
		second.Close()
		expect("connect-refused")

		far.Delay("198.18.0.3", nstest.Dark)
		second = startBackend(ns, far.Local(sick))
		expect("syn-unanswered")

		far.Delay("198.18.0.3", 400*time.Millisecond)
		second.await(ns, 1)
		expect("slow-handshake")
	})
}

func TestWithNoDaemonCheckTellsAHandshakeThatGetsSlow(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		far := ns.FarNetwork()
		server := far.Listen("198.18.0.2:80")
		watch := check(ns).watching()
		server.Hold(30)
		time.Sleep(time.Second) // so that the two kinds fall in different samples
		far.Delay("198.18.0.2", 300*time.Millisecond)
		var waiting []blocking.Socket
		for range 30 {
			waiting = append(waiting, ns.Begin("198.18.0.2:80"))
		}
		ns.Await(waiting...)
		onlyFinding(ns, watch.finish(1), "slow-handshake")
	})
}
