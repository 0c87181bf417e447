package telegramtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

const (
	maxRawBytes   = 32768
	maxCodePoints = 4096 // after the markup is applied
	knownTags     = "b strong i em u ins s strike del a code pre blockquote span tg-spoiler tg-emoji tg-time"
)

// displayed is a message as a reader gets it.
type displayed struct {
	text  string
	pings bool
}

// display applies the markup. Its errors are Telegram's descriptions.
func display(raw, parseMode string) (shown displayed, err error) {
	switch {
	case !utf8.ValidString(raw):
		return shown, errors.New("text must be encoded in UTF-8")
	case len(raw) > maxRawBytes:
		return shown, errors.New("text is too long")
	case parseMode == "":
		shown.text = raw
	case !strings.EqualFold(parseMode, "HTML"):
		return shown, errors.New("unsupported parse_mode")
	default:
		if shown, err = applyHTML(raw); err != nil {
			return shown, fmt.Errorf("can't parse entities: %w", err)
		}
	}
	shown.text = strings.TrimSpace(shown.text)
	switch length := utf8.RuneCountInString(shown.text); {
	case length == 0:
		return shown, errors.New("message text is empty")
	case length > maxCodePoints:
		return shown, errors.New("message is too long")
	}
	return shown, nil
}

func applyHTML(raw string) (shown displayed, err error) {
	var (
		text strings.Builder
		open []string
	)
	tokens := html.NewTokenizer(strings.NewReader(raw))
	for {
		kind := tokens.Next()
		source := string(tokens.Raw())
		token := tokens.Token()
		switch {
		case kind == html.ErrorToken && source == "" && len(open) == 0:
			shown.text = text.String()
			return shown, nil
		case kind == html.ErrorToken:
			return shown, fmt.Errorf("can't find the end of %q", append(open, source))
		case kind == html.TextToken && !strings.Contains(source, "<"):
			text.WriteString(token.Data)
		case kind == html.StartTagToken && slices.Contains(strings.Fields(knownTags), token.Data):
			open = append(open, token.Data)
			shown.pings = shown.pings || slices.ContainsFunc(token.Attr, mentionsUser)
		case kind == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
			open = open[:len(open)-1]
		default:
			return shown, fmt.Errorf("unsupported or unmatched tag in %q", source)
		}
	}
}

func mentionsUser(a html.Attribute) bool {
	return a.Key == "href" && strings.HasPrefix(strings.ToLower(a.Val), "tg://user")
}
