// Package catalogue knows the windows, abilities and prices of hosted models.
//
// The data comes from models.dev, under the licence in models.LICENSE. It is searched where it
// lies in the binary, so a gateway pays only for the lines that it asks about.
package catalogue

import (
	_ "embed"
	"encoding/json"
	"strings"
	"time"
)

//go:generate go run ./generate -out models.txt

// data has comments, and then one sorted line for each model: "service/id", a space and a Model in JSON.
//
//go:embed models.txt
var data string

// Service is a provider's id at models.dev.
type Service string

// Model is what the catalogue knows about one model of one service.
type Model struct {
	// Window is the most tokens that a request may hold, and Output the most that an answer may.
	Window  int  `json:"window"`
	Output  int  `json:"output,omitempty"`
	Images  bool `json:"images,omitempty"`
	PDFs    bool `json:"pdfs,omitempty"`
	NoTools bool `json:"noTools,omitempty"`
	Reasons bool `json:"reasons,omitempty"`
	// Efforts are the reasoning efforts that the model takes by name, with "off" if reasoning can be switched off.
	Efforts          []string `json:"efforts,omitempty"`
	FixedTemperature bool     `json:"fixedTemperature,omitempty"`
	Retiring         bool     `json:"retiring,omitempty"`
	Cost             *Cost    `json:"cost,omitempty"` // nil if the price is unknown
}

// Find looks a model up. A dated snapshot that is not listed counts as its model.
func Find(service Service, id string) (Model, bool) {
	var model Model
	record, found := search(string(service) + "/" + id)
	if !found {
		record, found = search(string(service) + "/" + undated(id))
	}
	if !found {
		return model, false
	}
	err := json.Unmarshal([]byte(record), &model)
	return model, err == nil
}

// search is a binary search over the lines. Comments sort before every name.
func search(name string) (record string, found bool) {
	for lines := data; lines != ""; {
		start := strings.LastIndexByte(lines[:len(lines)/2], '\n') + 1
		line, after, _ := strings.Cut(lines[start:], "\n")
		key, record, _ := strings.Cut(line, " ")
		switch {
		case key == name:
			return record, true
		case key < name:
			lines = after
		default:
			lines = lines[:start]
		}
	}
	return "", false
}

func undated(id string) string {
	for _, layout := range []string{"-2006-01-02", "-20060102"} {
		cut := max(len(id)-len(layout), 0)
		if _, err := time.Parse(layout, id[cut:]); err == nil {
			return id[:cut]
		}
	}
	return id
}

// DatePrefix starts the comment that dates the data.
const DatePrefix = "# As of "

// Date is the day on which the data was current, as YYYY-MM-DD.
func Date() string {
	_, rest, _ := strings.Cut(data, DatePrefix)
	date, _, _ := strings.Cut(rest, "\n")
	return date
}
