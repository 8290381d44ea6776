package monitor

import (
	"slices"

	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/sockets"
)

// followedPools is the length of each shortlist.
const followedPools = 100

// shortlists keep the worst of a namespace's judged pools, and count the rest. There is a list for
// each kind of pool and each trouble, so that the victims of one cause can't push out anything else.
type shortlists struct {
	lists  map[listKey]*shortlist
	always []*watchedPool
}

type listKey struct {
	kind     pools.Kind
	protocol sockets.Protocol
	origin   pools.Key // zero for pools that are ok
}

type shortlist struct {
	pools   []*watchedPool
	omitted int
	last    *watchedPool // the least that was kept, once any was omitted
}

func (p *watchedPool) listKey() listKey { return listKey{p.Kind, p.Protocol, p.origin} }

func (s *shortlists) list(key listKey) *shortlist {
	list := s.lists[key]
	if list == nil {
		if s.lists == nil {
			s.lists = map[listKey]*shortlist{}
		}
		list = &shortlist{}
		s.lists[key] = list
	}
	return list
}

func (s *shortlists) calm(key pools.Key) *shortlist {
	return s.list(listKey{kind: key.Kind, protocol: key.Protocol})
}

// tooCalm says whether the pool would be omitted if it is ok.
func (s *shortlists) tooCalm(pool *pools.Pool) bool {
	last := s.calm(pool.Key).last
	return last != nil && !pool.Implied && (pool.Free > last.Free || pool.Free == last.Free && pool.Compare(last.Key) > 0)
}

// omit counts a pool that is ok.
func (s *shortlists) omit(key pools.Key) { s.calm(key).omitted++ }

func (s *shortlists) add(p *watchedPool, always bool) {
	if always {
		s.always = append(s.always, p)
		return
	}
	list := s.list(p.listKey())
	if list.pools = append(list.pools, p); len(list.pools) >= 2*followedPools {
		list.trim()
	}
}

func (l *shortlist) trim() {
	if len(l.pools) > followedPools {
		slices.SortFunc(l.pools, worstFirst)
		l.omitted += len(l.pools) - followedPools
		l.pools, l.last = l.pools[:followedPools], l.pools[followedPools-1]
	}
}

// all comes before the counts of what was omitted.
func (s *shortlists) all() []*watchedPool {
	all := s.always
	for _, list := range s.lists {
		list.trim()
		all = append(all, list.pools...)
	}
	return all
}

func (s *shortlists) omitted() (count int) {
	for _, list := range s.lists {
		count += list.omitted
	}
	return count
}

// omittedFrom counts the omitted pools of one trouble.
func (s *shortlists) omittedFrom(origin pools.Key) (count int) {
	for _, key := range []listKey{{pools.Connect, sockets.TCP, origin}, {pools.Bind, sockets.TCP, origin}, {pools.Bind, sockets.UDP, origin}} {
		if list := s.lists[key]; list != nil {
			count += list.omitted
		}
	}
	return count
}
