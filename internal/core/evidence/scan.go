package evidence

import "github.com/argfence/argfence/internal/core/value"

const (
	longHistory = 64 << 10 // bytes; a shorter one is quick to search again
	longPassage = 1024     // bytes; a shorter one is searched without a look for a clue
	worthNoting = 8 << 10  // the cost from which noting an answer is cheaper than finding it again
)

// scan is seek without an index. It skips the messages in which an earlier scan found nothing.
func (q *Inquiry) scan(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	if q.c.bytes <= longHistory || v.Kind == value.Date { // Where a date stands depends on Now.
		return q.readEach(s, v, from, to, accept)
	}
	m := q.c.memo
	absent := m.absent[s][v]
	rent := &m.rent[s.indexed()][value.TableFor(v)].cost
	firstHolder, rentBefore := to, *rent
	found := q.readEach(s, v, max(from, absent), to, func(seen sighting) bool {
		firstHolder = min(firstHolder, seen.index)
		return accept(seen)
	})
	if from <= absent && firstHolder > absent && *rent-rentBefore > worthNoting && !q.GaveUp() {
		if m.absent[s] == nil {
			m.absent[s] = map[value.Value]int{}
		}
		m.absent[s][v] = firstHolder
	}
	return found
}

// readEach searches one message after another, and notes what that costs.
func (q *Inquiry) readEach(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	paid := &q.c.memo.rent[s.indexed()][value.TableFor(v)]
	paid.scans++
	rent, byteCost, holders := &paid.cost, max(1, byteCosts[v.Kind]), kinds[s]
	usesClue := s == untrustedText || s == untrustedMentions || s == callText || s == trustedFields || s == usersWords
	look := clueLook{value: v, rent: rent}
	for i := from; i < to; i++ {
		e := &q.c.entries[i]
		*rent += entryCost
		if !holders.has(e) || !q.c.isOn(s, e) || usesClue && q.c.lacksClue(s, e, &look) {
			continue
		}
		source := q.c.sourceToSearch(s, e, &look)
		passages := q.c.passages(s, e, source)
		for n := range passages {
			p := &passages[n]
			*rent += passageCost
			if usesClue && (len(passages) > 1 || len(p.Text) > longPassage) && look.misses(p.Text) {
				continue
			}
			*rent += byteCost * len(p.Text)
			at, ok := q.search.Find(v, p)
			if !ok {
				continue
			}
			if found := (sighting{e, i, source.recordOn(s, n), p.Text, at}); accept(found) {
				return found
			}
		}
	}
	return sighting{}
}
