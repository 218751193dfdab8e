package mail

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// maxReservations bounds how many are checked against one mail's text.
const maxReservations = 100

// A thing is a schema.org object.
type thing map[string]any

// things returns the objects in a JSON-LD value, through lists and graphs.
func things(v any) []thing {
	var all []thing
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			all = append(all, things(item)...)
		}
	case map[string]any:
		all = slices.Concat([]thing{v}, things(v["@graph"]), things(v["subReservation"]))
	}
	return all
}

func (t thing) get(key string) thing {
	if all := things(t[key]); len(all) > 0 {
		return all[0]
	}
	return nil
}

// text returns the first of keys that has a value; for an object, that is its name.
func (t thing) text(keys ...string) string {
	for _, key := range keys {
		v := t[key]
		if list, ok := v.([]any); ok && len(list) > 0 {
			v = list[0]
		}
		switch v := v.(type) {
		case string:
			if v != "" {
				return oneLine(v)
			}
		case json.Number:
			return v.String()
		case map[string]any:
			if name := thing(v).text("name", "iataCode", "@value", "@id"); name != "" {
				return name
			}
		}
	}
	return ""
}

// place returns the name and address under key.
func (t thing) place(key string) string {
	p := t.get(key)
	a := p.get("address")
	return join(", ", t.text(key), cmp.Or(join(", ", a.text("streetAddress"), a.text("addressLocality")), p.text("address")))
}

func join(sep string, words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), sep)
}

// reservations returns the bookings in JSON-LD scripts that m's visible text confirms.
func (m *Mail) reservations(scripts []string) []event.Event {
	var events []event.Event
	for _, script := range scripts {
		var v any
		dec := json.NewDecoder(strings.NewReader(script))
		dec.UseNumber()
		if dec.Decode(&v) != nil {
			continue // the visible text is still read
		}
		for _, t := range things(v) {
			if e, ok := reservation(t); ok {
				e.Title = cmp.Or(e.Title, m.Subject)
				events = append(events, e)
			}
		}
	}
	var kept []event.Event
	for i, e := range events {
		if i < maxReservations && m.bearsOut(&e) {
			kept = append(kept, e)
		} else {
			m.drop("a reservation in the mail's hidden data, since its visible text does not bear it out")
		}
	}
	return kept
}

func reservation(t thing) (event.Event, bool) {
	e := event.Event{Booking: bookingNumber(t.text("reservationNumber", "reservationId"))}
	var start, end string
	what, kind := t.get("reservationFor"), t.text("@type")
	trip := func(vehicle, number, from, to string) {
		e.Title = join(" to ", join(" ", vehicle, number), what.text(to))
		e.Location = what.place(from)
		start = what.text("departureTime")
		end = what.text("arrivalTime")
	}
	switch kind[strings.LastIndexAny(kind, "/:")+1:] {
	case "FlightReservation":
		airline, number := cmp.Or(what.get("airline").text("iataCode"), what.text("airline")), what.text("flightNumber")
		if !strings.HasPrefix(number, airline) {
			number = join(" ", airline, number)
		}
		trip("Flight", number, "departureAirport", "arrivalAirport")
	case "TrainReservation":
		trip("Train", what.text("trainNumber", "trainName"), "departureStation", "arrivalStation")
	case "BusReservation":
		trip("Bus", what.text("busNumber", "busName"), "departureBusStop", "arrivalBusStop")
	case "LodgingReservation":
		e.Title, e.Location = t.text("reservationFor"), t.place("reservationFor")
		start, end = t.text("checkinTime", "checkinDate"), t.text("checkoutTime", "checkoutDate")
	case "FoodEstablishmentReservation":
		e.Title, e.Location = t.text("reservationFor"), t.place("reservationFor")
		start, end = t.text("startTime"), t.text("endTime")
	case "EventReservation":
		e.Title, e.Location = what.text("name"), what.place("location")
		start, end = what.text("startDate"), what.text("endDate")
	case "RentalCarReservation":
		e.Title, e.Location = join(": ", "Car rental", what.text("rentalCompany", "name")), t.place("pickupLocation")
		start, end = t.text("pickupTime"), t.text("dropoffTime")
	}
	if strings.Contains(t.text("reservationStatus")+what.text("eventStatus"), "Cancel") {
		e.Action = event.Cancel
	}
	e.Start, e.Zone = isoStamp(start)
	e.End, e.EndZone = isoStamp(end)
	dropBadEnd(&e)
	return e, e.Start != dates.Stamp{}
}

func isoStamp(value string) (dates.Stamp, *time.Location) {
	value = strings.Replace(value, " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, value); err == nil {
			return stampOf(t, layout != time.DateOnly), nil
		}
		for _, zone := range []string{"Z07:00", "Z0700"} {
			if t, err := time.Parse(layout+zone, value); err == nil && layout != time.DateOnly {
				_, offset := t.Zone()
				return stampOf(t, true), fixedZone(offset)
			}
		}
	}
	return dates.Stamp{}, nil
}
