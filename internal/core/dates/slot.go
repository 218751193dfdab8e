package dates

// part is a part of the day.
type part uint8

const (
	anyPart part = iota
	morning
	afternoon // and evening
	night     // reaches into the next day
)

// clock is a time of day as the text gives it.
type clock struct {
	hour, minute int  // the minute is negative in "quarter to"
	half         part // by am or pm
	part         part // by other words
	set          bool
	exact        bool // on the 24-hour clock
	bare         bool // a number that need not be a time
	midnight     bool
	hasSeconds   bool
	offMinute    bool // the seconds are not zero
}

var endOfDay = clock{set: true, exact: true, hour: 23, minute: 59}

// early returns the time in minutes if it is before noon.
func (c clock) early() int { return c.hour%12*hour + c.minute }

// literal returns the time in minutes as on the 24-hour clock.
func (c clock) literal() int { return c.hour*hour + c.minute }

// open reports whether nothing says which half of the day c is in.
func (c clock) open() bool {
	return c.half == anyPart && c.part == anyPart && !c.exact && 1 <= c.hour && c.hour <= 12
}

// readings returns the minutes from the day's start that c can mean, the likeliest first.
func (c clock) readings() []int {
	early, late := c.early(), c.early()+halfDay
	switch {
	case c.midnight:
		return []int{wholeDay, 0}
	case c.hour > 12:
		return []int{c.literal()}
	case c.half == afternoon:
		return []int{late}
	case c.part == night && c.hour%12 < 5:
		return []int{early + wholeDay, early}
	case c.half == morning:
		return []int{early}
	case c.part == night, c.part == afternoon && c.hour != 11:
		return []int{late}
	case !c.open(), c.hour == 12, c.hour >= 10 && !c.bare:
		return []int{c.literal()}
	case c.hour < 7:
		return []int{late, early}
	}
	return []int{early, late}
}

// after returns the first time that c can mean after another.
func (c clock) after(start int) int {
	end, step := c.readings()[0], wholeDay
	if c.open() {
		end, step = c.early(), halfDay
	}
	for end <= start {
		end += step
	}
	return end
}

// slot is a time, or a range of times, as the text gives it.
type slot struct {
	start, end clock
	length     int // in minutes
	zone       string
	from, to   int // in the text, for a slot that stands apart from its date
}

// during returns s with a part of the day, unless it has its own.
func (s slot) during(p part) slot {
	if s.start.part == anyPart {
		s.start.part = p
	}
	return s
}

// starts returns the minutes at which s can start. In "3-5pm", the end shows that the start is in the afternoon.
func (s slot) starts() []int {
	if !s.start.open() || s.end.half == anyPart && s.end.part == anyPart && !s.end.midnight {
		if s.start.open() && s.end.hour > 12 && s.start.hour >= 7 {
			return []int{s.start.literal()}
		}
		return s.start.readings()
	}
	early, end := s.start.early(), s.end.readings()[0]
	if early < end && end <= early+halfDay {
		return []int{early}
	}
	return []int{early + halfDay}
}

// interval is a start and an end, which is zero if there is none.
type interval struct{ start, end Stamp }

// on returns the intervals that s can mean on a day or range of days, the likeliest first.
func (s slot) on(days interval) []interval {
	var found []interval
	if days.end != (Stamp{}) && days.end != days.start {
		for _, start := range s.start.on(days.start) {
			for _, end := range s.end.on(days.end) {
				found = append(found, interval{start, end})
			}
		}
		return found
	}
	if !s.start.set {
		return []interval{days}
	}
	for _, start := range s.starts() {
		in := interval{start: days.start.at(start)}
		if s.end.set {
			in.end = days.start.at(s.end.after(start))
		} else if s.length > 0 {
			in.end = days.start.at(start + s.length)
		}
		found = append(found, in)
	}
	return found
}

// on returns the times that c can mean on a day, or the day itself if c is not set.
func (c clock) on(day Stamp) []Stamp {
	if !c.set {
		return []Stamp{day}
	}
	var found []Stamp
	for _, minutes := range c.readings() {
		found = append(found, day.at(minutes))
	}
	return found
}
