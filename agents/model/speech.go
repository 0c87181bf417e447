package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"roost/config"
	"roost/config/catalogue"
	"roost/internal/audio"
	"roost/store"
)

const (
	transcriptionTimeout = 3 * time.Minute
	speechTimeout        = 2 * time.Minute
	// usualVoice is one that OpenAI has, and that most compatible servers answer to.
	usualVoice = "alloy"
	// spokenTokensPerMinute is about what OpenAI bills for speech. No answer reports the count.
	spokenTokensPerMinute = 1250
)

// Transcribe turns speech into text.
func (p *Pool) Transcribe(ctx context.Context, ref config.ModelRef, recording Upload) (string, store.Usage, error) {
	call, err := p.mediaCall(ref, transcriptionTimeout)
	if err != nil {
		return "", store.Usage{}, err
	}
	body, err := call.postForm(ctx, "/audio/transcriptions", fields{}, "file", recording)
	if err != nil {
		return "", store.Usage{}, err
	}
	var answer struct {
		Text  *string    `json:"text"`
		Usage mediaUsage `json:"usage"`
	}
	_ = json.Unmarshal(body, &answer) // a usage of another shape is no reason to lose the text
	if answer.Text == nil {
		return "", store.Usage{}, call.unexpected("transcript", body)
	}
	text := strings.TrimSpace(*answer.Text)
	sound := time.Duration(answer.Usage.Seconds * float64(time.Second))
	if sound <= 0 {
		sound = cmp.Or(audio.Inspect(recording.Content).Duration, timeToSay(text))
	}
	return text, call.price(answer.Usage, catalogue.Tokens{Output: EstimateTokens(text)}, catalogue.Media{Sound: sound}), nil
}

// timeToSay stands in for the length of a recording whose format does not tell it.
func timeToSay(text string) time.Duration {
	const bytesPerSecond = 15 // which is about right for scripts with longer characters too, as those say more
	return time.Duration(len(text)) * time.Second / bytesPerSecond
}

// Speak reads a text aloud. It asks for Opus, of which voice notes are made, and settles for what the server can give.
func (p *Pool) Speak(ctx context.Context, speech config.Speech, text string) ([]byte, store.Usage, error) {
	call, err := p.mediaCall(speech.Model, speechTimeout)
	if err != nil {
		return nil, store.Usage{}, err
	}
	var sound []byte
	for _, format := range []audio.Format{audio.Opus, audio.MP3, audio.WAV} {
		request := fields{"input": marshal(text), "voice": marshal(cmp.Or(speech.Voice, usualVoice)), "response_format": marshal(string(format))}
		sound, err = call.postJSON(ctx, "/audio/speech", request)
		if !refusesFormat(err, format) {
			break
		}
	}
	if err != nil {
		return nil, store.Usage{}, err
	}
	recording := audio.Inspect(io.NewSectionReader(bytes.NewReader(sound), 0, int64(len(sound))))
	if recording.Format == "" {
		return nil, store.Usage{}, call.unexpected("sound", sound)
	}
	return sound, call.priceSpeech(text, cmp.Or(recording.Duration, timeToSay(text))), nil
}

func (c mediaCall) priceSpeech(text string, sound time.Duration) store.Usage {
	estimate := catalogue.Tokens{Input: EstimateTokens(text), Output: int(sound.Minutes() * spokenTokensPerMinute)}
	return c.price(mediaUsage{}, estimate, catalogue.Media{Sound: sound, Characters: utf8.RuneCountInString(text)})
}

// refusesFormat goes by the words of the error, since a server without an encoder may answer with any status.
func refusesFormat(err error, format audio.Format) bool {
	failure, failed := errors.AsType[*Error](err)
	if !failed || failure.Status < http.StatusBadRequest {
		return false
	}
	reason := strings.ToLower(failure.Err.Error())
	return strings.Contains(reason, "format") || strings.Contains(reason, string(format))
}
