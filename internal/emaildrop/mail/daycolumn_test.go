package mail

import (
	"slices"
	"testing"
)

func TestADayTakesItsUnitFromItsColumn(t *testing.T) {
	got := []string{"日 | 曜 | 行事", "9 | 土 | 運動会", "", "9 | 土 | 別の表"}
	joinDayColumns(got)
	if want := []string{"日付 | 行事", "9日（土） | 運動会", "", "9 | 土 | 別の表"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
