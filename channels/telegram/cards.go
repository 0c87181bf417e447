package telegram

import (
	"fmt"
	"slices"
	"strings"
)

// The apps draw these kinds of content as cards. Each is put into words here.

type poll struct {
	Type                string       `json:"type"`
	Question            string       `json:"question"`
	Description         string       `json:"description"`
	DescriptionEntities []entity     `json:"description_entities"`
	Media               media        `json:"media"`
	Options             []pollOption `json:"options"`
	Correct             []int        `json:"correct_option_ids"`
	Voters              int          `json:"total_voter_count"`
	Closed              bool         `json:"is_closed"`
	Explanation         string       `json:"explanation"`
	ExplanationEntities []entity     `json:"explanation_entities"`
	ExplanationMedia    media        `json:"explanation_media"`
}

type pollOption struct {
	ID     string `json:"persistent_id"`
	Text   string `json:"text"`
	Media  media  `json:"media"`
	Voters int    `json:"voter_count"`
}

func (r *reader) poll(p *poll) string {
	kind := "Poll"
	if p.Type == "quiz" {
		kind = "Quiz"
	}
	if p.Closed {
		kind += ", closed"
	}
	lines := []string{
		"[" + kind + "] " + p.Question,
		formatted(p.Description, p.DescriptionEntities),
		r.pollMedia(&p.Media),
	}
	for i := range p.Options {
		option := &p.Options[i]
		line := "- " + joined(" ", option.Text, r.pollMedia(&option.Media))
		if p.Voters > 0 {
			line += fmt.Sprintf(" (votes: %d)", option.Voters)
		}
		if slices.Contains(p.Correct, i) {
			line += " (correct)"
		}
		lines = append(lines, line)
	}
	lines = append(lines, formatted(p.Explanation, p.ExplanationEntities), r.pollMedia(&p.ExplanationMedia))
	return joined("\n", lines...)
}

func (r *reader) pollMedia(m *media) string { return joined(" ", r.media(m), placeText(m.place())) }

type checklist struct {
	Title         string   `json:"title"`
	TitleEntities []entity `json:"title_entities"`
	Tasks         []struct {
		ID        int64    `json:"id"`
		Text      string   `json:"text"`
		Entities  []entity `json:"text_entities"`
		Completed int64    `json:"completion_date"`
	} `json:"tasks"`
}

func (c *checklist) words() string {
	lines := []string{"[Checklist] " + formatted(c.Title, c.TitleEntities)}
	for _, task := range c.Tasks {
		lines = append(lines, "- "+checkbox(task.Completed != 0)+" "+formatted(task.Text, task.Entities))
	}
	return strings.Join(lines, "\n")
}

type contact struct {
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Phone     string `json:"phone_number"`
	VCard     string `json:"vcard"`
}

func (c *contact) words() string {
	name := joined(" ", c.FirstName, c.LastName)
	return joined("\n", "[Contact] "+joined(", ", name, c.Phone), c.VCard)
}

type game struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Text        string   `json:"text"`
	Entities    []entity `json:"text_entities"`
}

func (g *game) words() string {
	return joined("\n", "[Game] "+g.Title, g.Description, formatted(g.Text, g.Entities))
}

type invoice struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Currency    string `json:"currency"`
	Amount      int64  `json:"total_amount"`
}

func (i *invoice) words() string {
	total := fmt.Sprintf("Total: %d in the smallest unit of %s", i.Amount, i.Currency)
	return joined("\n", "[Invoice] "+i.Title, i.Description, total)
}

// giveaway is either its announcement or its result.
type giveaway struct {
	Chats         []chat `json:"chats"`
	Chat          chat   `json:"chat"`
	Date          int64  `json:"winners_selection_date"`
	WinnerCount   int    `json:"winner_count"`
	Winners       []user `json:"winners"`
	Prize         string `json:"prize_description"`
	Stars         int    `json:"prize_star_count"`
	PremiumMonths int    `json:"premium_subscription_month_count"`
}

func (g *giveaway) words() string {
	hosts := []string{g.Chat.Title}
	for _, host := range g.Chats {
		hosts = append(hosts, host.Title)
	}
	lines := []string{
		"[Giveaway] " + joined(", ", hosts...),
		fmt.Sprintf("Winners: %d, drawn on %s", g.WinnerCount, timeText(g.Date)),
	}
	for _, winner := range g.Winners {
		lines = append(lines, "- "+winner.name())
	}
	lines = append(lines, g.Prize)
	if g.Stars > 0 {
		lines = append(lines, fmt.Sprintf("%d Telegram Stars", g.Stars))
	}
	if g.PremiumMonths > 0 {
		lines = append(lines, fmt.Sprintf("%d months of Telegram Premium", g.PremiumMonths))
	}
	return joined("\n", lines...)
}
