package dates

import "slices"

// longestOpenRange is the most days between the ends of a range that has no year.
const longestOpenRange = 300

// days returns the days or ranges of days that e can mean, the likeliest first.
func (e *expr) days(today Stamp, orders []order) []interval {
	if e.first.order != eitherOrder && e.last.order != eitherOrder {
		orders = orders[:1]
	}
	var found []interval
	for _, o := range orders {
		first, last := e.first.ordered(o), e.last.ordered(o)
		if !e.ranged {
			for _, s := range first.occurrences(today) {
				found = append(found, interval{start: first.meant(s)})
			}
			continue
		}
		for _, in := range pair(first, last, today) {
			in = interval{first.meant(in.start), last.meant(in.end)}
			if n := in.start.daysTo(in.end); n >= 0 && (n <= longestOpenRange || first.Year != 0 || last.Year != 0) {
				found = append(found, in)
			}
		}
		if len(found) == 2 && found[1].start.daysTo(today) > 0 && today.daysTo(found[1].end) >= 0 && o == orders[0] {
			slices.Reverse(found) // a range that includes today is the likelier reading
		}
	}
	return found
}

// pair returns the possible start and end days of a range. It resolves the more precise end first, and
// then takes the nearest day that fits the other end.
func pair(first, last day, today Stamp) []interval {
	var found []interval
	if first.precision() < last.precision() {
		for _, end := range last.occurrences(today) {
			if start, ok := first.nearest(end, -1); ok {
				found = append(found, interval{start, end})
			}
		}
		return found
	}
	for _, start := range first.occurrences(today) {
		if last.Year != 0 {
			for _, end := range last.occurrences(today) {
				found = append(found, interval{start, end})
			}
		} else if end, ok := last.nearest(start, 1); ok {
			found = append(found, interval{start, end})
		}
	}
	return found
}

// orders returns the ways to read 03/04 in e, the likeliest first. settled holds
// the orders that the text's other dates show.
func (e *expr) orders(settled order, dayFirst bool) []order {
	switch {
	case settled == monthThenDay || settled == dayThenMonth:
		return []order{settled}
	case dayFirst || e.first.dotted:
		return []order{dayThenMonth, monthThenDay}
	}
	return []order{monthThenDay, dayThenMonth}
}

// settled returns the orders of the dates in figures that have only one reading.
func (s *scanner) settled() order {
	var seen order
	for i := range s.exprs {
		for _, o := range []order{s.exprs[i].first.order, s.exprs[i].last.order} {
			if o != eitherOrder {
				seen |= o
			}
		}
	}
	return seen
}
