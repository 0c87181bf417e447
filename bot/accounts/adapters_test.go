package accounts

import (
	"fmt"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
)

func TestEachPlatformGetsItsOwnAdapterAndNoOtherGetsAny(t *testing.T) {
	adapter := func(platform channels.Platform) string {
		return fmt.Sprintf("%T", NewChannel(config.Connection{Account: channels.Account{Platform: platform}}, nil))
	}
	for _, platform := range config.Platforms() {
		if got := adapter(platform); !strings.HasPrefix(got, "*"+string(platform)+".") {
			t.Errorf("%s got a %s", platform, got)
		}
	}
	defer func() { _ = recover() }()
	t.Errorf("an unknown platform got a %s", adapter("pigeon"))
}
