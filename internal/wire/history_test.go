package wire_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire/chat"
)

// A request's share of memory counts its bytes and its messages, but not the room that is made for more.
func TestShortMessagesBeforeALongOneGetLittleSpareRoom(t *testing.T) {
	body := `{"messages":[` + strings.Repeat("{},", 5000) + `{"content":"` + strings.Repeat("a", 2<<20) + `"}]}`
	x, err := chat.API{}.Open(body, nil)
	if err != nil {
		t.Fatal(err)
	}
	if size := cap(x.Request().Messages) * int(reflect.TypeFor[core.Message]().Size()); size > 2*len(body) {
		t.Errorf("a request of %d bytes has a list of %d bytes", len(body), size)
	}
}
