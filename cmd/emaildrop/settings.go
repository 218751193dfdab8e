package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/thlib/go-timezone-local/tzlocal"
	"golang.org/x/text/language"

	"github.com/argfence/argfence/internal/emaildrop/caldav"
	"github.com/argfence/argfence/internal/emaildrop/drop"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/loopback"
	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// settings holds the flags. Each one defaults to an environment variable.
type settings struct {
	mode, gateway, model  string
	locale, zone, clock   string
	dir, settle           string
	imap, imapUser, poll  string
	caldavURL, caldavUser string

	variables map[string]*string     // the fields above, by their variables' names
	flags     map[string]*pflag.Flag // the flags that subcommands do not inherit, likewise
}

var (
	localeName = regexp.MustCompile(`(?i)^(c|posix|[a-z]{2,3}([-_]\w+)*)?([.@].*)?$`)
	// unexpanded matches a path that starts with something which only a shell fills in.
	unexpanded = regexp.MustCompile(`^(%\w+%|\$[\w:{}]+|~)([/\\]|$)`)
)

func (s *settings) register(root *cobra.Command) {
	s.variables, s.flags = map[string]*string{}, map[string]*pflag.Flag{}
	// The variable's value is set apart from the default, so that --help does not print it.
	mirror := func(flags *pflag.FlagSet, value *string, variable, otherwise, usage string) {
		name := strings.ToLower(strings.ReplaceAll(variable, "_", "-"))
		flags.StringVar(value, name, otherwise, usage+" ($"+variable+")")
		*value = cmp.Or(setting(variable), otherwise)
		s.variables[variable] = value
		if flags == root.Flags() {
			s.flags[variable] = flags.Lookup(name)
		}
	}
	all, own := root.PersistentFlags(), root.Flags()
	mirror(all, &s.mode, "EXTRACT_MODE", "regex", "regex for rules only, or llm for a model")
	mirror(all, &s.gateway, "GATEWAY_URL", "", "the model's chat completions URL")
	mirror(all, &s.model, "GATEWAY_MODEL", "local", "the model's name")
	mirror(all, &s.locale, "LOCALE", "", "such as en_GB, which reads 3/4 as 3 April; otherwise from LC_ALL, LC_TIME or LANG")
	mirror(all, &s.zone, "TIME_ZONE", "", "such as Europe/London; otherwise the system's")
	all.StringVar(&s.clock, "now", "", "the date of mail that has none, such as 2027-05-10T09:00:00")
	mirror(own, &s.dir, "DROP_DIR", "./drop", "the drop folder")
	mirror(own, &s.settle, "SETTLE_SECONDS", "2", "how long a watched file must stay unchanged")
	mirror(own, &s.imap, "IMAP_URL", "", "a folder to read, such as imaps://mail.example/INBOX")
	mirror(own, &s.imapUser, "IMAP_USER", "", "the IMAP login")
	mirror(own, &s.poll, "IMAP_POLL_SECONDS", "60", "how often to ask for new mail")
	mirror(own, &s.caldavURL, "CALDAV_URL", "", "a calendar to put the events into")
	mirror(own, &s.caldavUser, "CALDAV_USER", "", "the CalDAV login")
}

// share gives a subcommand the flags of these variables.
func (s *settings) share(cmd *cobra.Command, variables ...string) {
	for _, variable := range variables {
		if flag := s.flags[variable]; flag != nil {
			cmd.Flags().AddFlag(flag)
		}
	}
}

// setting returns an environment variable without the quotes and spaces around it, which cmd.exe's set
// or a settings file with CRLF line ends may leave.
func setting(variable string) string { return unquoted(os.Getenv(variable)) }

func unquoted(value string) string {
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(value), `"“”`))
}

func (s *settings) usesModel() bool { return strings.EqualFold(s.mode, "llm") }

func (s *settings) extractor() (extract.Extractor, error) {
	x := extract.Extractor{DayFirst: dayFirst(cmp.Or(s.locale, os.Getenv("LC_ALL"), os.Getenv("LC_TIME"), os.Getenv("LANG")))}
	_, known := localeRegion(s.locale)
	switch {
	case !known || !localeName.MatchString(s.locale):
		return x, fmt.Errorf("LOCALE is %q; write it like en_GB", s.locale)
	case strings.EqualFold(s.mode, "regex"):
		return x, nil
	case !s.usesModel():
		return x, fmt.Errorf("EXTRACT_MODE is %q; it must be regex or llm", s.mode)
	case s.gateway == "":
		return x, errors.New("EXTRACT_MODE=llm needs GATEWAY_URL, such as http://127.0.0.1:11435/v1/chat/completions")
	}
	address, key, err := server("GATEWAY_URL", s.gateway, "http", "GATEWAY_KEY")
	if err != nil {
		return x, err
	}
	x.Model = &agent.Client{URL: address.String(), Model: s.model, Header: http.Header{}, HTTP: &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if key != "" {
		x.Model.Header.Set("Authorization", "Bearer "+key)
	}
	return x, nil
}

// dayFirst reports whether a locale writes the day before the month. C and POSIX do not.
func dayFirst(locale string) bool {
	region, known := localeRegion(locale)
	return known && !slices.Contains([]string{"US", "PH", "JP", "CN", "TW", "KR", "HU"}, region)
}

// localeRegion returns the country of a locale, which may be written as a country alone, such as GB.
func localeRegion(locale string) (country string, known bool) {
	name, _, _ := strings.Cut(strings.ReplaceAll(locale, "@", "."), ".")
	if name == "" || strings.EqualFold(name, "C") || strings.EqualFold(name, "POSIX") {
		return "US", true
	}
	tag, err := language.Parse(name)
	region, confidence := tag.Region()
	isLanguage := err == nil && confidence != language.No
	alone, err := language.ParseRegion(name)
	if err == nil && alone.IsCountry() && (!isLanguage || name == strings.ToUpper(name) || len(name) == 3) {
		return alone.String(), true
	}
	return region.String(), isLanguage
}

func (s *settings) now() (time.Time, error) { return cli.ParseTime(s.clock, time.Now()) }

// location returns the user's zone under its IANA name, which calendars need.
func (s *settings) location() (*time.Location, error) {
	name := s.zone
	if name == "" {
		name, _ = tzlocal.RuntimeTZ()
	}
	zone, err := time.LoadLocation(name)
	if s.zone == "" && (err != nil || name == "") {
		return time.Local, nil //nolint:nilerr // a zone with no name still has its offsets
	}
	if err != nil {
		return time.Local, fmt.Errorf("TIME_ZONE: %w; write it like Europe/London", err)
	}
	return zone, nil
}

func (s *settings) folder() (f drop.Folder, err error) {
	var errs [7]error
	var now time.Time
	f.Dir, f.Zone = s.dir, time.Local
	if _, missing := os.Stat(s.dir); missing != nil && unexpanded.MatchString(s.dir) {
		errs[6] = fmt.Errorf("DROP_DIR is %s, which no shell has filled in; write the whole path", s.dir)
	}
	f.Extractor, errs[0] = s.extractor()
	f.Settle, errs[1] = seconds("SETTLE_SECONDS", s.settle)
	f.Poll, errs[2] = seconds("IMAP_POLL_SECONDS", s.poll)
	now, errs[3] = s.now()
	if s.clock != "" {
		f.Now = func() time.Time { return now }
	}
	if s.imap != "" {
		f.IMAP, errs[4] = s.mailbox()
	}
	if s.caldavURL != "" {
		f.CalDAV = &caldav.Calendar{User: s.caldavUser}
		f.CalDAV.URL, f.CalDAV.Password, errs[5] = server("CALDAV_URL", s.caldavURL, "http", "CALDAV_PASSWORD")
	}
	return f, errors.Join(errs[:]...)
}

func seconds(variable, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text + "s")
	if err != nil || strings.Trim(text, "0123456789.") != "" {
		return 0, fmt.Errorf("%s is %q; it must be a number of seconds", variable, text)
	}
	return d, nil
}

// server checks a server's address and reads its secret. http:// is allowed only on loopback, whereas
// imap:// upgrades to TLS. Errors do not repeat the address, because it may hold a password.
func server(variable, text, plain, secretVariable string) (*url.URL, string, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != plain && address.Scheme != plain+"s":
		return nil, "", fmt.Errorf("%s must be an address that starts with %ss://", variable, plain)
	case address.User != nil:
		return nil, "", fmt.Errorf("%s must hold no login; the secret goes in %s", variable, secretVariable)
	case address.Scheme == "http" && !loopback.Is(address.Hostname()):
		return nil, "", fmt.Errorf("%s must use %ss://, since the server is not on this machine", variable, plain)
	}
	value, err := secret(secretVariable)
	return address, value, err
}

// secret returns a variable, or the text of the file that the variable with _FILE added names.
func secret(variable string) (string, error) {
	if name := setting(variable + "_FILE"); name != "" {
		text, err := textfile.Read(name)
		return strings.TrimRight(text, "\r\n"), err
	}
	return strings.TrimRight(os.Getenv(variable), "\r\n"), nil
}
