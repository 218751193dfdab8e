package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeats makes it an error to give one of these flags twice. The last would win, and
// its user would believe that both files were in force.
func refuseRepeats(cmd *cobra.Command) {
	for _, name := range []string{"policy", "apps"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Value.Type() == "string" {
			flag.Value = single{flag.Value, flag}
		}
	}
}

// A single is a flag's value that can be set only once.
type single struct {
	pflag.Value
	flag *pflag.Flag
}

func (s single) Set(text string) error {
	if s.flag.Changed {
		return errors.New("it is given twice, and only one file can be in force; for a policy for each application, list them in one file for argfence serve --apps")
	}
	return s.Value.Set(text)
}
