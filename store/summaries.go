package store

// Trimmed is the messages just below a session's floor that had to leave the model's sight before they could be summarised.
type Trimmed struct {
	From Seq `json:"from"`
	// File is where the agent can read them, if it can.
	File string `json:"file,omitempty"`
}

// Summarised is the position of the first message that the summary does not cover.
func (s Session) Summarised() Seq {
	if s.Trimmed == nil {
		return s.Floor
	}
	return min(s.Trimmed.From, s.Floor)
}

// SummaryRetry spaces the attempts at a summary that keeps failing.
type SummaryRetry struct {
	// At is the length that the history must reach first.
	At       Seq `json:"at"`
	Failures int `json:"failures"`
}

// After counts a failure at a length of the history. The wait doubles, from 2 messages to 32.
func (r SummaryRetry) After(length Seq) SummaryRetry {
	return SummaryRetry{At: length + 2<<min(r.Failures, 4), Failures: r.Failures + 1}
}
