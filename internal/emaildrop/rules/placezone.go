package rules

import (
	"strings"
	"sync"
	"time"
	"unicode"
)

// hubs lists, for each zone, the codes of its large airports and then their cities. Tickets give local
// times and seldom name a zone. A city whose name is shared across zones, such as Portland, is left out.
var hubs = map[string][2]string{
	"America/New_York":    {"JFK LGA EWR BOS PHL DCA IAD BWI ATL MIA MCO FLL TPA CLT RDU DTW PIT CLE CMH CVG IND", "new_york newark boston philadelphia atlanta miami orlando detroit ニューヨーク"},
	"America/Toronto":     {"YYZ YUL YOW", "toronto montreal ottawa"},
	"America/Halifax":     {"YHZ", ""},
	"America/Chicago":     {"ORD MDW DFW DAL IAH HOU AUS SAT MSP STL MCI MSY BNA MKE YWG", "chicago dallas houston austin minneapolis nashville new_orleans シカゴ"},
	"America/Denver":      {"DEN SLC ABQ BOI YYC YEG", "denver salt_lake_city calgary"},
	"America/Phoenix":     {"PHX TUS", "phoenix"},
	"America/Los_Angeles": {"LAX SFO SJC OAK SAN SEA PDX LAS SMF SNA BUR YVR", "los_angeles san_francisco san_diego seattle las_vegas vancouver ロサンゼルス サンフランシスコ"},
	"America/Anchorage":   {"ANC", "anchorage"},
	"Pacific/Honolulu":    {"HNL OGG", "honolulu ホノルル"},
	"America/Mexico_City": {"MEX", "mexico_city"},
	"America/Cancun":      {"CUN", "cancun"},
	"America/Sao_Paulo":   {"GRU GIG", ""},
	"Europe/London":       {"LHR LGW STN LTN LCY MAN EDI GLA BHX BRS", "heathrow gatwick stansted edinburgh ロンドン"},
	"Europe/Dublin":       {"DUB", ""},
	"Europe/Lisbon":       {"LIS OPO FAO", "lisbon porto faro"},
	"Europe/Berlin": {"CDG ORY NCE AMS BRU FRA MUC BER HAM DUS ZRH GVA VIE MAD BCN AGP PMI ALC FCO MXP VCE CPH ARN OSL PRG WAW BUD",
		"paris amsterdam brussels frankfurt munich berlin zurich geneva vienna madrid barcelona malaga rome milan copenhagen stockholm oslo prague パリ"},
	"Europe/Athens":       {"ATH HEL", "helsinki"},
	"Europe/Istanbul":     {"IST", "istanbul"},
	"Africa/Johannesburg": {"JNB CPT", "johannesburg cape_town"},
	"Asia/Dubai":          {"DXB AUH", "dubai"},
	"Asia/Qatar":          {"DOH", "doha"},
	"Asia/Kolkata":        {"DEL BOM BLR MAA HYD", "delhi mumbai bengaluru"},
	"Asia/Bangkok":        {"BKK SGN HAN CGK", "bangkok hanoi jakarta バンコク"},
	"Asia/Singapore":      {"SIN KUL MNL DPS", "singapore kuala_lumpur manila シンガポール"},
	"Asia/Shanghai":       {"PEK PVG HKG TPE TSA", "beijing shanghai hong_kong taipei 北京 上海 香港 台北"},
	"Asia/Seoul":          {"ICN GMP", "seoul ソウル 仁川"},
	"Asia/Tokyo":          {"HND NRT KIX ITM NGO FUK CTS OKA", "tokyo osaka haneda narita 羽田 成田"},
	"Australia/Sydney":    {"SYD MEL CBR HBA", "sydney melbourne canberra hobart シドニー"},
	"Australia/Brisbane":  {"BNE OOL CNS", "brisbane cairns"},
	"Australia/Adelaide":  {"ADL", "adelaide"},
	"Australia/Perth":     {"PER", ""},
	"Pacific/Auckland":    {"AKL WLG CHC ZQN", "auckland christchurch queenstown"},
}

// hubZones returns the zones by airport code, and by city in lower case.
var hubZones = sync.OnceValue(func() map[string]*time.Location {
	byName := map[string]*time.Location{}
	for region, names := range hubs {
		loc, _ := time.LoadLocation(region) // the embedded database has them all
		for name := range set(names[0] + " " + names[1]) {
			byName[name] = loc
		}
	}
	return byName
})

// airportZone returns the zone of the first airport whose code a text has, or nil. In a text that is
// all capitals a code needs brackets, since SAT and MAN are words too.
func airportZone(text string) *time.Location {
	shouts := strings.ToUpper(text) == text && len(strings.TrimSpace(text)) > len("JFK")
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		if len(word) == 3 && isUpper(word[2]) && hubZones()[word] != nil && (!shouts || strings.Contains(text, "("+word)) {
			return hubZones()[word]
		}
	}
	return nil
}

// placeZone returns the zone of the first airport, or else the first city, that a text names, or nil.
func placeZone(text string) *time.Location {
	if zone := airportZone(text); zone != nil {
		return zone
	}
	words := strings.FieldsFunc(lowerASCII(text), func(r rune) bool { return !unicode.IsLetter(r) })
	for k := range words {
		for n := 1; n <= 3 && k+n <= len(words); n++ {
			if zone := hubZones()[strings.Join(words[k:k+n], " ")]; zone != nil {
				return zone
			}
		}
	}
	return nil
}

// zoneAfter returns the zone of the place that s names after one of some words, or nil.
func (d *document) zoneAfter(s *sentence, words ...string) *time.Location {
	for _, verb := range words {
		if at := strings.Index(d.lower[s.from:s.to], verb); at >= 0 {
			return placeZone(openingName(d.text[s.from+at+len(verb) : s.to]))
		}
	}
	return nil
}
