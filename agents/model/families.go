package model

import (
	"math"
	"path"
	"strconv"
	"strings"
)

// version is a model's generation as major*100 + minor, so 4.6 is 406.
// Rules go by version and not by lists of names, so that a new model gets the rules of the latest one.
type version int

// versionIn reads the first version in a name. It takes no date for a minor version.
func versionIn(name string) (found version, ok bool) {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-._@:", r) })
	for i, word := range words {
		major, ok := shortNumber(word)
		if !ok {
			continue
		}
		minor := 0
		if i+1 < len(words) {
			minor, _ = shortNumber(words[i+1])
		}
		return version(major*100 + minor), true
	}
	return 0, false
}

func shortNumber(word string) (int, bool) {
	number, err := strconv.Atoi(word)
	if err != nil || len(word) > 2 {
		return 0, false
	}
	return number, true
}

// gptVersion is zero for a model that is not one of OpenAI's numbered GPTs.
func gptVersion(id string) version {
	name, isGPT := strings.CutPrefix(strings.TrimPrefix(id, "openai."), "gpt-") // Bedrock puts the maker first
	switch {
	case !isGPT, strings.HasPrefix(name, "oss"):
		return 0
	case strings.HasPrefix(name, "4o"):
		return 400
	case strings.HasPrefix(name, "35"): // Azure's name for 3.5
		return 305
	}
	found, _ := versionIn(name)
	return found
}

// isOpenAIReasoner recognises the models that refuse max_tokens, whichever server relays them.
func isOpenAIReasoner(id string) bool {
	return gptVersion(id) >= 500 || strings.HasPrefix(id, "o1") || strings.HasPrefix(id, "o3") || strings.HasPrefix(id, "o4")
}

// isClosed recognises the models that only their makers run, with servers that keep reasoning out of the text.
func isClosed(id string) bool {
	name := path.Base(id) // a relay puts the maker first
	return isClaude(name) || gptVersion(name) > 0 || isOpenAIReasoner(name) || strings.HasPrefix(name, "gemini") || strings.HasPrefix(name, "grok")
}

// isMistral recognises Mistral, Devstral, Magistral and their kin, whichever server runs them.
func isMistral(id string) bool { return strings.Contains(strings.ToLower(id), "stral") }

func isClaude(id string) bool { return strings.Contains(id, "claude") }

// claudeVersion is zero for another maker's model. A Claude without a version counts as the latest.
func claudeVersion(id string) version {
	_, name, found := strings.Cut(id, "claude")
	if !found {
		return 0
	}
	if stated, ok := versionIn(name); ok {
		return stated
	}
	return math.MaxInt
}
