package nstest

import (
	"context"
	"net"
	"net/netip"
	"path"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// Filter adds nftables rules, such as "tcp dport 80 drop", for the packets that arrive.
func (ns *Namespace) Filter(rules ...string) (remove func()) {
	ns.Helper()
	script := "add table inet t; add chain inet t in { type filter hook input priority 0; }"
	for _, rule := range rules {
		script += "; add rule inet t in " + rule
	}
	ns.Exec("nft", script)
	return func() { ns.Exec("nft", "flush ruleset") }
}

// ServeNames starts this process's only name server. It knows the names that fit a pattern, such as "*", and answers after a delay.
// For reverse DNS, give it a name in place of the addresses.
func (ns *Namespace) ServeNames(pattern string, delay time.Duration, addresses ...string) {
	ns.Helper()
	const address = "127.0.0.1:53"
	server, err := net.ListenPacket("udp", address)
	ns.Check(err)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", address)
	}}
	go func() {
		for packet := make([]byte, 1500); ; {
			var message dnsmessage.Message
			size, client, err := server.ReadFrom(packet)
			if err != nil || message.Unpack(packet[:size]) != nil {
				return
			}
			message.Response, message.Authoritative, message.Additionals = true, true, nil
			question := message.Questions[0]
			if known, _ := path.Match(pattern+".", question.Name.String()); known {
				message.Answers = answers(question, addresses)
			} else {
				message.RCode = dnsmessage.RCodeNameError
			}
			reply, _ := message.Pack()
			time.AfterFunc(delay, func() { server.WriteTo(reply, client) })
		}
	}()
}

func answers(question dnsmessage.Question, addresses []string) (found []dnsmessage.Resource) {
	header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
	for _, text := range addresses {
		if question.Type == dnsmessage.TypePTR {
			return []dnsmessage.Resource{{Header: header, Body: &dnsmessage.PTRResource{PTR: dnsmessage.MustNewName(text)}}}
		}
		switch address := netip.MustParseAddr(text); {
		case address.Is4() && question.Type == dnsmessage.TypeA:
			found = append(found, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: address.As4()}})
		case address.Is6() && question.Type == dnsmessage.TypeAAAA:
			found = append(found, dnsmessage.Resource{Header: header, Body: &dnsmessage.AAAAResource{AAAA: address.As16()}})
		}
	}
	return found
}
