package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// Choices makes a shell complete a flag with fixed values.
func Choices[T ~string](cmd *cobra.Command, flag string, choices ...T) {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
}

// takesPath matches the usage of a command or a flag for which a shell should offer files.
var takesPath = lazy.Regexp(`\b(FILE|COMMAND)\b`)

// completePaths offers files wherever the help asks for one, and nowhere else.
func completePaths(cmd *cobra.Command) {
	files := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	cmd.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	if takesPath().MatchString(cmd.Use) && cmd.ValidateArgs([]string{"file"}) == nil {
		cmd.ValidArgsFunction = files
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if takesPath().MatchString(flag.Usage) {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, files) // fails only if the flag completes already
		}
	})
}
