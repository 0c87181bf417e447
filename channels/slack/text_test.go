package slack

import (
	"strings"
	"testing"

	"roost/channels"
)

func FuzzWhatPeopleTypeStaysText(f *testing.F) {
	f.Add("a < b && <@UBOT> &lt;")
	f.Add("<https://a.example|label> <!here> <#C1|> <@U1")
	bot := channels.Identity{ID: "UBOT", Name: "roost"}
	nameless := func(channels.UserID) string { return "" }
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	f.Fuzz(func(t *testing.T, typed string) {
		if text, mentioned := readable(escape(typed), bot, nameless); text != strings.TrimSpace(typed) || mentioned {
			t.Errorf("%q became %q (a mention: %t)", typed, text, mentioned)
		}
		if text, mentioned := readable("<@UBOT> "+escape(typed), bot, nameless); text != strings.TrimSpace(typed) || !mentioned {
			t.Errorf("after a mention, %q became %q (a mention: %t)", typed, text, mentioned)
		}
		if _, mentioned := readable(typed, bot, nameless); mentioned && !strings.Contains(typed, "<@UBOT") {
			t.Errorf("%q counts as a mention", typed)
		}
	})
}
