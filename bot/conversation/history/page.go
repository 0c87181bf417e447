package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents"
	"roost/channels"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	// maxListed is how much of one post's text a page shows.
	maxListed = 1500
	// framing is the room that a page leaves for its heading and its notes.
	framing   = 500
	dayLayout = "Monday 2006-01-02"
)

// page is as many of the latest posts as fit in one result.
type page struct {
	lines      []string
	provenance store.Provenance
	// next is the latest post that was left out, if any was.
	next channels.MessageID
}

// fill makes a page of about size bytes from posts that come oldest first.
func fill(posts []post, size int, zone *time.Location) page {
	var (
		p       page
		day     string // of the earliest line so far
		unheard int
	)
	room := size - framing
	longest := min(maxListed, room/2)
	for i, post := range slices.Backward(posts) {
		line := post.line(zone, longest)
		written := post.At.In(zone).Format(dayLayout)
		if !post.unheard {
			room -= len(line) + 1
		}
		if written != day {
			room -= len(written) + 1
		}
		if taken := len(posts) - 1 - i; taken == postsPerPage || room < 0 && taken > 0 {
			p.next = post.id
			break
		}
		if post.unheard {
			unheard++
			continue
		}
		if day != "" && written != day {
			p.lines = append(p.lines, day)
		}
		day = written
		p.lines = append(p.lines, line)
		p.provenance = p.provenance.With(post.provenance())
	}
	if day != "" {
		p.lines = append(p.lines, day)
	}
	if unheard > 0 {
		p.lines = append(p.lines, fmt.Sprintf("[%d messages are left out, because you may not read their authors here]", unheard))
	}
	slices.Reverse(p.lines)
	return p
}

// line is a post with up to longest bytes of its text.
func (p post) line(zone *time.Location, longest int) string {
	remark := p.Remark
	if len(remark.Text) > longest {
		remark.Text = excerpt.Clip(remark.Text, longest) + "… [open it for the rest]"
	}
	for _, attachment := range p.Attachments {
		remark.Text += " [" + attachment.Label() + "]"
	}
	if p.replies > 0 {
		remark.Text += fmt.Sprintf(" [%d replies: read them with where #%s]", p.replies, p.id)
	}
	remark.Text = strings.TrimSpace(remark.Text)
	return fmt.Sprintf("#%s %s %s", p.id, p.At.In(zone).Format("15:04"), strings.TrimSpace(agents.Quoted(remark)))
}

func (p post) provenance() store.Provenance {
	provenance := store.Provenance{Exposed: !p.Trusted, Links: p.Links}
	if p.Sender != "" {
		provenance.Sources = []store.Source{{Sender: p.Sender}}
	}
	return provenance
}
