package dates

// list records e, which ends at token i, and the dates that are listed after it.
func (s *scanner) list(e expr, i int) int {
	for k := len(s.times) - 1; k >= 0 && s.times[k].next == len(s.exprs); k-- {
		s.times[k].ahead = s.clause - s.times[k].clause
	}
	s.dateClause, s.heading.reach = s.clause, 0
	first := len(s.exprs)
	for {
		s.exprs = append(s.exprs, e)
		s.base = i
		next, j := s.item(&e, i)
		if j == 0 {
			share(s.exprs[first:])
			s.latest = s.exprs[len(s.exprs)-1].first
			return i
		}
		e, i = next, j
	}
}

// item reads the next date of a list, if the one before ends at token i.
func (s *scanner) item(prev *expr, i int) (expr, int) {
	j := s.listed(i)
	if j == 0 {
		return expr{}, 0
	}
	if e, k := s.expr(j); k > 0 {
		return e, k
	}
	e, k := s.point(j)
	if k == 0 && !prev.slot.start.set && (!s.is(j-1, ",") || s.lastOfRun(j) > j) {
		e, k = s.nextDay(prev.first, j)
	}
	if k > 0 {
		e.from, e.to = s.tok(j).from, s.tok(k-1).to
	}
	return e, k
}

// share fills in the month, year and time that each date of a list omits, from its neighbours.
func share(list []expr) {
	for i := 1; i < len(list); i++ {
		list[i].borrow(&list[i-1], 1)
	}
	for i := len(list) - 2; i >= 0; i-- {
		list[i].borrow(&list[i+1], -1)
	}
}

// borrow takes the month, year and time that e lacks from its neighbour in a
// list, which it follows (1) or precedes (-1).
func (e *expr) borrow(from *expr, direction int) {
	d, other := &e.first, from.first
	if e.ranged || from.ranged {
		return
	}
	if (d.partial || other.partial) && !e.slot.start.set && from.timeFirst == (direction > 0) {
		e.slot, e.timeFirst = from.slot, from.timeFirst
	}
	if d.Day == 0 || d.Year != 0 || other.Month == 0 || d.order == eitherOrder || other.order == eitherOrder {
		return
	}
	if d.Month == 0 && direction > 0 && d.Day > other.Day {
		d.Month, d.Year, d.relative = other.Month, other.Year, other.relative
	} else if d.Month != 0 && int(d.Month-other.Month)*direction >= 0 && !other.relative {
		d.Year = other.Year
	}
}
