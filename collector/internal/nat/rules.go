package nat

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/nftables"
	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/ports"
)

// maxRules bounds the walk through chains, which may jump to each other in very many ways.
const maxRules = 20000

// A rule translates the source of the flows that meet its conditions.
type rule struct {
	conditions []condition
	translation
	priority int // of the chain that leads to it
}

// A translation is what a rule does to a flow.
type translation struct {
	masquerade  bool
	first, last netip.Addr  // zero if they are not fixed
	ports       ports.Range // zero for the kernel's default
	unreadable  bool        // its ports come from a map
}

// Rules are a namespace's rules for source NAT, in the order in which the kernel tries them.
type Rules struct {
	// Chains is how many chains had to be listed, which is most of the cost of reading the rules.
	Chains int

	list    []rule
	legacy  bool                  // legacy iptables has a nat table, whose rules can't be read
	partial bool                  // the walk through the chains broke off
	devices map[netip.Addr]string // the interface that has each address
}

// Any is false if nothing in the namespace translates a source.
func (r *Rules) Any() bool { return r != nil && (len(r.list) > 0 || r.legacy) }

// Priority is that of the first chain that translates. A chain with a lower one comes before them all.
func (r *Rules) Priority() int {
	priority := int(*nftables.ChainPriorityNATSource)
	if len(r.list) > 0 {
		priority = min(priority, r.list[0].priority)
	}
	return priority
}

// ReadRules reads those of the calling thread's namespace. It makes the kernel load no module.
func ReadRules() (*Rules, error) {
	r := &Rules{}
	for _, name := range []string{"ip_tables_names", "ip6_tables_names"} {
		tables, err := os.ReadFile(kernel.NetDirectory + name)
		// Only root may read the list. Without it, conntrack's flows show whether there is NAT.
		r.legacy = r.legacy || slices.Contains(strings.Fields(string(tables)), "nat") || os.IsPermission(err) && mayBeLoaded("ip*table_nat")
	}
	if !mayBeLoaded("nft_chain_nat*") {
		return r, nil
	}
	if err := r.readChains(); err != nil {
		r.partial = true
		return r, fmt.Errorf("reading the NAT rules: %w", err)
	}
	if len(r.list) > 1 {
		r.devices = readDevices()
	}
	return r, nil
}

// mayBeLoaded is false for a NAT module that is surely not in the kernel. One that is built in leaves no
// trace in /sys/module, but can be built in only if conntrack is.
func mayBeLoaded(pattern string) bool {
	_, err := os.Stat("/sys/module/nf_conntrack/initstate")
	found, _ := filepath.Glob("/sys/module/" + pattern)
	return err != nil || len(found) > 0
}

func (r *Rules) readChains() error {
	chains, err := new(nftables.Conn).ListChains()
	if err != nil {
		return err
	}
	r.Chains = len(chains)
	bases := slices.DeleteFunc(slices.Clone(chains), func(c *nftables.Chain) bool {
		return c.Type != nftables.ChainTypeNAT || c.Hooknum == nil || *c.Hooknum != *nftables.ChainHookPostrouting && *c.Hooknum != *nftables.ChainHookInput
	})
	if len(bases) == 0 {
		return nil
	}
	conn, err := dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	slices.SortStableFunc(bases, func(a, b *nftables.Chain) int { return cmp.Compare(*a.Priority, *b.Priority) })
	for _, base := range bases {
		w := walk{conn: conn, base: base, chains: chains, read: map[string][]statement{}, found: &r.list}
		conditions := inFamily(base.Table.Family)
		if *base.Hooknum == *nftables.ChainHookInput {
			conditions = append(conditions, unknowable)
		}
		if err := w.through(base.Name, conditions); err != nil {
			return err
		}
		r.partial = r.partial || w.steps > maxRules
	}
	return nil
}

// A walk follows the jumps from one base chain.
type walk struct {
	conn    *netlink.Conn
	base    *nftables.Chain
	chains  []*nftables.Chain
	read    map[string][]statement
	found   *[]rule
	steps   int
	tookAll bool
}

func (w *walk) through(chain string, conditions []condition) error {
	statements, err := w.statements(chain)
	for _, s := range statements {
		if w.steps++; err != nil || w.steps > maxRules {
			break
		}
		all := slices.Concat(conditions, s.conditions)
		switch {
		case s.translation != nil:
			*w.found = append(*w.found, rule{all, *s.translation, int(*w.base.Priority)})
		case s.jump != "":
			err = w.through(s.jump, all)
		case s.jumpsByMap:
			err = w.throughAll(append(all, unknowable))
		}
		if s.leaves {
			conditions = append(slices.Clip(conditions), notAll(s.conditions))
		}
	}
	return err
}

// throughAll stands in for a verdict map, which may lead to any chain of the table.
func (w *walk) throughAll(conditions []condition) error {
	if w.tookAll {
		return nil
	}
	w.tookAll = true
	for _, c := range w.chains {
		if c.Hooknum == nil && c.Table.Name == w.base.Table.Name && c.Table.Family == w.base.Table.Family {
			if err := w.through(c.Name, conditions); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) statements(chain string) ([]statement, error) {
	if known, ok := w.read[chain]; ok {
		return known, nil
	}
	filter, err := netlink.MarshalAttributes([]netlink.Attribute{
		{Type: unix.NFTA_RULE_TABLE, Data: []byte(w.base.Table.Name + "\x00")},
		{Type: unix.NFTA_RULE_CHAIN, Data: []byte(chain + "\x00")},
	})
	if err != nil {
		return nil, err
	}
	// The library's GetRules fails on iptables' SNAT with a port range, and leaves out the expressions that it doesn't know.
	family := uint8(w.base.Table.Family)
	err = dump(w.conn, unix.NFNL_SUBSYS_NFTABLES, unix.NFT_MSG_GETRULE, family, filter, func(attributes []byte) {
		w.read[chain] = append(w.read[chain], parseStatement(family, attribute(attributes, unix.NFTA_RULE_EXPRESSIONS)))
	})
	return w.read[chain], err
}
