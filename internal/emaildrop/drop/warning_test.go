package drop

import (
	"strings"
	"testing"
)

func TestAWarningOfAMoveFlags(t *testing.T) {
	for text, flags := range map[string]bool{
		"We may have to postpone the game on March 20.":                true,
		"We may have to postpone the game.":                            true,
		"We might need to reschedule the game on March 20.":            true,
		"We may have to move the game on March 20.":                    true,
		"We may have to cancel the game on March 20.":                  true,
		"We may postpone the game until March 27.":                     true,
		"We are considering moving the game to March 27.":              true,
		"The game on March 20 might be postponed.":                     true,
		"The game on March 20 may be moved.":                           true,
		"The game may be moved to March 27.":                           true,
		"The game on March 20 could be delayed.":                       true,
		"The game on March 20 is likely to be pushed back.":            true,
		"There is a chance that we will put off the game on March 20.": true,
		"It is possible that the game will be moved to March 27.":      true,
		"The date of the game on March 20 may change.":                 true,
		"The game on March 20 may start later.":                        true,
		"Should we postpone the game on March 20?":                     true,
		"We have to postpone the game on March 20.":                    true,
		"Reminder: the game is on March 20.":                           false,
		"We will not postpone the game on March 20.":                   false,
		"If it rains, the game on March 20 may be moved.":              false,
		"You may move your car before the game on March 20.":           false,
	} {
		f := newFolder(t)
		f.deliver(game)
		f.deliver("Saturday game // " + text)
		if len(f.events()) != 1 || !f.has(gameStart) || f.has("Check: ") != flags {
			t.Errorf("%q gives %q and the log\n%s", text, f.events(), &f.log)
		}
	}
}

func TestAFlaggedEventIsCountedWhenItIsAdded(t *testing.T) {
	for text, want := range map[string]string{
		game:                                     "flagged=0",
		"Coffee // How about Thursday at 3?":     "flagged=1",
		"News // The game on March 20 may move.": "flagged=1",
	} {
		f := newFolder(t)
		f.deliver(text)
		if !strings.Contains(f.log.String(), "added=1 changed=0 cancelled=0 "+want) {
			t.Errorf("%q logs\n%s", text, &f.log)
		}
	}
}
