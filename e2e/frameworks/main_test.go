//go:build linux

package frameworks_test

import (
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.MainIsolated(m) }
