package ignore

import (
	"net/netip"
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	v4 := Connect{Namespace: "ci/runner-7", Destination: netip.MustParseAddrPort("10.0.4.12:5432"), Names: []string{"DB.internal"}, Process: "prometheus-node"}
	v6 := Connect{Namespace: "host", Destination: netip.MustParseAddrPort("[2001:db8::1]:443"), Process: "Web Content"}
	for text, want := range map[string]string{
		"10.0.4.12:5432": "v4", " 10.0.4.12 ": "v4", "10.0.4.12:5433": "", "10.0.4.13": "", "::ffff:10.0.4.12": "v4",
		"10.0.0.0/8": "v4", "10.0.4.99/24": "v4", "network=10.0.0.0/8": "v4", "10.0.0.0/8:5432": "v4", "10.0.0.0/8:22": "", "10.1.0.0/16": "",
		"[2001:db8::1]:443": "v6", "2001:DB8::1": "v6", "[2001:db8::1]": "v6", "2001:db8::/32": "v6", "[2001:db8::/32]:443": "v6", "::/0": "v6",
		":443": "v6", "*:5432": "v4", "db.internal:5432": "v4", "destination=*.internal": "v4", "destination=db.internal.": "v4", "db.internal:1": "",
		"process=prometheus-node-exporter": "v4", "process=prometheus": "", "Process = prom*": "v4", "process:Web Content": "v6", "process=Web?Content": "v6",
		"namespace=ci/*": "v4", "namespace=ci*": "v4", "namespace=ci": "", "namespace=host": "v6", "namespace=[": "",
		"10.0.4.12,:443,": "v4v6",
	} {
		var rules Rules
		if err := rules.Set(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		got := map[bool]string{true: "v4"}[rules.Match(v4)] + map[bool]string{true: "v6"}[rules.Match(v6)]
		if got != want {
			t.Errorf("%q matches %q, want %q", text, got, want)
		}
	}
}

func TestAProcessRuleDoesNotMatchAnUnknownProcess(t *testing.T) {
	var rules Rules
	if rules.Set("process=*"); rules.Match(Connect{Namespace: "host"}) {
		t.Error("matched")
	}
}

func TestABadRuleSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"nmap": "process=nmap, namespace=nmap or destination=nmap", "process=": "write an address", "user=root": "write an address",
		"10.0.4.256": "write an address", "10.0.0.0/33": "write an address", "10.0.4.*": "write an address", "https://db.internal": "write an address",
		"process=/usr/bin/python3": "write process=python3", "process:./app --port 1": "write process=app", "0.0.0.0:81": "write :81", "[::]:81": "write :81", "0.0.0.0": "any address",
		"10.0.4.12:0": "1 to 65535", "10.0.4.12:80-90": "1 to 65535", "10.0.4.12:": "1 to 65535",
		"process=" + strings.Repeat("x", 300): "at most 300", strings.Repeat(":80,", 1001): "limit is 1000",
	} {
		if err := new(Rules).Set(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v", text, err)
		}
	}
}

func FuzzRules(f *testing.F) {
	for _, seed := range []string{"10.0.0.0/8:22", "[::1]:80,process=a*", "namespace:[a-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Rules
		if first.Set(text) != nil {
			return
		}
		c := Connect{Namespace: text, Destination: netip.MustParseAddrPort("10.0.0.1:22"), Process: text}
		if err := second.Set(first.String()); err != nil || first.Match(c) != second.Match(c) {
			t.Errorf("%q does not survive being printed: %v", text, err)
		}
	})
}
