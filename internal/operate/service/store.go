package service

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/store"
)

// StoreFlag declares --store.
func StoreFlag(flags *pflag.FlagSet, location *string) {
	flags.StringVar(location, "store", "", "SQLite `FILE` or postgres:// URL (default: $ARGFENCE_STORE, or a file in your state folder)")
}

// OpenExisting opens the store that --store names, and creates no file.
func OpenExisting(flag string) (*store.Store, error) {
	location, err := Locate(flag)
	if err != nil {
		return nil, err
	}
	if store.IsFile(location) {
		if info, err := os.Stat(location); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
			return nil, fmt.Errorf("there is no store at %s; argfence serve makes one, and --store names another", location)
		}
	}
	return store.Open(location)
}

// Locate returns the store's location. It refuses, without quoting it, one whose
// password would be taken for a file, a host or a database, and so end up in an error.
func Locate(location string) (_ string, err error) {
	if location == "" {
		location, err = store.DefaultLocation()
		if err != nil {
			return "", err
		}
	}
	var misread bool
	if strings.Contains(location, "://") {
		u, err := url.Parse(location)
		misread = err != nil || u.Opaque != "" || u.Fragment != "" || strings.Contains(u.Path, "@") ||
			u.User == nil && u.Path == "" && strings.Contains(u.RawQuery, "@")
	} else {
		misread = strings.Contains(location, "password=") || strings.HasPrefix(location, "postgres:") || strings.HasPrefix(location, "postgresql:")
	}
	if misread {
		return "", errors.New("cannot read the store's URL; write postgres://USER:PASSWORD@HOST/DATABASE with the password percent-encoded, or set $PGPASSWORD")
	}
	return location, nil
}
